#include "compiler/instrument/shadow_values.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace clscope::compiler {
namespace {

using namespace llvm;

unsigned laneCount(const Type* type) { return type->isVectorTy() ? cast<FixedVectorType>(type)->getNumElements() : 0; }

/// All ones in each lane of `type` whose lane of `bits` has a bit set, or in every lane if the shapes differ.
Value* smear(Builder& builder, Value* bits, Type* type) {
  if (isZero(bits)) return Constant::getNullValue(type);
  if (auto* results = dyn_cast<StructType>(type)) {
    Value* all = Constant::getNullValue(type);
    for (const auto [index, member] : enumerate(results->elements()))
      all = builder.CreateInsertValue(all, smear(builder, bits, member), index);
    return all;
  }
  if (laneCount(type) == 0 || laneCount(type) != laneCount(bits->getType())) {
    return fillWith(builder, anyBitSet(builder, bits), type);
  }
  return builder.CreateSExt(builder.CreateIsNotNull(bits), type);
}

Value* originOf(Builder& builder, const Access& access) {
  Value* object = builder.CreateAnd(builder.CreateZExt(access.place.object, builder.getInt64Ty()), kFirstLocated - 1);
  Value* place =
      builder.CreateOr(builder.CreateShl(object, kOriginObjectShift), uint64_t{access.site} << kOriginSiteShift);
  return builder.CreateOr(builder.CreateAnd(access.place.offset, UINT32_MAX), place);
}

/// The wanted values that depend on memory, and all that they are computed from, definitions first.
SmallVector<Instruction*> sliceOf(Function& entry, const ValueFlow& flow, ArrayRef<Value*> wanted) {
  SmallPtrSet<const Value*, 32> needed;
  for (SmallVector<Value*> pending(wanted); !pending.empty();) {
    Value* value = pending.pop_back_val();
    if (!flow.dependsOnMemory(value) || !needed.insert(value).second) continue;
    if (!isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(value)) append_range(pending, cast<User>(value)->operands());
  }
  SmallVector<Instruction*> slice;
  for (BasicBlock* block : ReversePostOrderTraversal(&entry)) {
    copy_if(make_pointer_range(*block), std::back_inserter(slice),
            [&](Instruction* at) { return needed.contains(at); });
  }
  return slice;
}

}  // namespace

Type* shadowType(Type* type) {
  if (auto* record = dyn_cast<StructType>(type)) {
    SmallVector<Type*> members;
    for (Type* member : record->elements()) members.push_back(shadowType(member));
    return StructType::get(type->getContext(), members, record->isPacked());
  }
  if (type->isArrayTy()) return ArrayType::get(shadowType(type->getArrayElementType()), type->getArrayNumElements());
  const unsigned bits = type->isPtrOrPtrVectorTy() ? 64 : type->getScalarSizeInBits();
  return type->getWithNewType(Type::getIntNTy(type->getContext(), bits));
}

Value* anyBitSet(Builder& builder, Value* bits) {
  Type* type = bits->getType();
  if (type->isIntegerTy()) return type->isIntegerTy(1) ? bits : builder.CreateIsNotNull(bits);
  if (type->isVectorTy()) {
    Value* all = builder.CreateExtractElement(bits, uint64_t{0});
    for (unsigned lane = 1; lane < laneCount(type); ++lane) {
      all = either(builder, all, builder.CreateExtractElement(bits, lane));
    }
    return anyBitSet(builder, all);
  }
  Value* any = builder.getFalse();
  for (unsigned index = 0; ExtractValueInst::getIndexedType(type, index) != nullptr; ++index) {
    any = either(builder, any, anyBitSet(builder, builder.CreateExtractValue(bits, index)));
  }
  return any;
}

Value* fillWith(Builder& builder, Value* condition, Type* type) {
  if (!type->isAggregateType()) {
    Value* lane = builder.CreateSExt(condition, type->getScalarType());
    return type->isVectorTy() ? builder.CreateVectorSplat(laneCount(type), lane) : lane;
  }
  Value* result = Constant::getNullValue(type);
  for (unsigned index = 0; Type* member = ExtractValueInst::getIndexedType(type, index); ++index) {
    result = builder.CreateInsertValue(result, fillWith(builder, condition, member), index);
  }
  return result;
}

ShadowValues::ShadowValues(Emitter& emitter, const ValueFlow& flow, MutableArrayRef<MemoryOperation> operations,
                           ArrayRef<Value*> wanted) {
  DenseMap<const Instruction*, MemoryOperation*> loads;
  for (MemoryOperation& operation : operations) {
    if (!operation.isCopy()) loads[operation.instruction] = &operation;
  }
  const SmallVector<Instruction*> slice = sliceOf(emitter.entry(), flow, wanted);
  for (Instruction* instruction : slice) {
    Builder builder(instruction->getNextNode());
    builder.SetCurrentDebugLocation(instruction->getDebugLoc());
    Shadow shadow;
    if (const auto* phi = dyn_cast<PHINode>(instruction)) {
      shadow = {builder.CreatePHI(shadowType(phi->getType()), phi->getNumIncomingValues()),
                builder.CreatePHI(builder.getInt64Ty(), phi->getNumIncomingValues())};
    } else if (MemoryOperation* operation = loads.lookup(instruction)) {
      shadow = load(builder, *operation);
    } else {
      shadow = compute(builder, *instruction);
    }
    if (shadow && !isZero(shadow.bits)) shadows_[instruction] = shadow;
  }
  for (const Instruction* instruction : slice) {
    if (const auto* phi = dyn_cast<PHINode>(instruction)) completePhi(*phi);
  }
}

Shadow ShadowValues::load(Builder& builder, MemoryOperation& operation) {
  Instruction& instruction = *operation.instruction;
  Type* type = shadowType(instruction.getType());
  Value* origin = originOf(builder, operation.loaded());
  if (operation.readsUnset) return {fillWith(builder, builder.getTrue(), type), origin};

  Type* stored = isa<AtomicCmpXchgInst>(instruction) ? type->getStructElementType(0) : type;
  operation.loadedShadow = builder.Insert(new FreezeInst(PoisonValue::get(stored)));
  const Shadow loaded{stored == type ? operation.loadedShadow : smear(builder, operation.loadedShadow, type), origin};
  // A pixel is no better than the coordinates that it was read at.
  const Shadow pixel = isa<CallInst>(instruction) ? of(instruction.getOperand(0)) : Shadow{};
  return pixel ? Shadow{builder.CreateOr(loaded.bits, pixel.bits), originAmong(builder, {pixel, loaded})} : loaded;
}

Shadow ShadowValues::compute(Builder& builder, Instruction& instruction) {
  SmallVector<Shadow> operands;
  for (const Value* operand : instruction.operands()) {
    if (const Shadow shadow = of(operand)) operands.push_back(shadow);
  }
  if (operands.empty()) return {};

  Value* bits = exactBits(builder, instruction);
  Type* type = shadowType(instruction.getType());
  if (bits == nullptr && type->isAggregateType()) {
    // A built-in with two results, such as sincos, works lane by lane too.
    Type* first = instruction.getOperand(0)->getType();
    Type* flags = first->isVectorTy() ? first->getWithNewType(builder.getInt1Ty()) : builder.getInt1Ty();
    Value* any = Constant::getNullValue(flags);
    for (const Shadow& operand : operands) any = either(builder, any, smear(builder, operand.bits, flags));
    bits = smear(builder, any, type);
  } else if (bits == nullptr) {
    bits = Constant::getNullValue(type);
    for (const Shadow& operand : operands) {
      // Nobody takes a float's bits apart, so any of them can stand for all.
      const bool fits = instruction.getType()->isFPOrFPVectorTy() && operand.bits->getType() == type;
      bits = either(builder, bits, fits ? operand.bits : smear(builder, operand.bits, type));
    }
  }

  const auto* select = dyn_cast<SelectInst>(&instruction);
  if (select != nullptr && operands.size() >= 2 && !select->getCondition()->getType()->isVectorTy()) {
    const Shadow first = of(select->getTrueValue());
    const Shadow second = of(select->getFalseValue());
    if (first && second) {
      operands.pop_back();
      operands.back().origin = builder.CreateSelect(instruction.getOperand(0), first.origin, second.origin);
    }
  }
  return {bits, originAmong(builder, operands)};
}

Value* ShadowValues::exactBits(Builder& builder, Instruction& instruction) {
  Type* type = shadowType(instruction.getType());
  const auto value = [&](unsigned index) { return instruction.getOperand(index); };
  const auto bits = [&](unsigned index) { return bitsOf(value(index)); };
  const auto unlessUnwritten = [&](Value* result, unsigned index) {
    return either(builder, result, smear(builder, bits(index), type));
  };
  // An operand's unwritten bits count only where the other one does not settle the result alone.
  const auto masked = [&](function_ref<Value*(Value*)> letsThrough) {
    const auto from = [&](unsigned own, unsigned other) {
      return isZero(bits(own)) ? bits(own)
                               : both(builder, bits(own), either(builder, letsThrough(value(other)), bits(other)));
    };
    return either(builder, from(0, 1), from(1, 0));
  };
  if (Value* shifted = scaledBits(builder, instruction)) return shifted;
  switch (instruction.getOpcode()) {
    case Instruction::And: return masked([](Value* other) { return other; });
    case Instruction::Or: return masked([&](Value* other) { return builder.CreateNot(other); });
    case Instruction::Mul:
      return smear(builder, masked([&](Value* other) { return smear(builder, other, type); }), type);
    case Instruction::Add:
    case Instruction::Sub:
    case Instruction::Xor: return either(builder, bits(0), bits(1));
    case Instruction::Shl:
    case Instruction::LShr:
    case Instruction::AShr:
      return unlessUnwritten(builder.CreateBinOp(cast<BinaryOperator>(instruction).getOpcode(), bits(0), value(1)), 1);
    case Instruction::SExt: return builder.CreateSExt(bits(0), type);
    case Instruction::BitCast: return builder.CreateBitCast(bits(0), type);
    case Instruction::ZExt:
    case Instruction::Trunc:
    case Instruction::PtrToInt:
    case Instruction::IntToPtr:
    case Instruction::AddrSpaceCast: return builder.CreateZExtOrTrunc(bits(0), type);
    case Instruction::Freeze: return bits(0);
    case Instruction::Select: return selectedBits(builder, cast<SelectInst>(instruction));
    case Instruction::ExtractElement: return unlessUnwritten(builder.CreateExtractElement(bits(0), value(1)), 1);
    case Instruction::InsertElement: return unlessUnwritten(builder.CreateInsertElement(bits(0), bits(1), value(2)), 2);
    case Instruction::ShuffleVector: {
      // A lane that the mask leaves open is padding.
      Value* shuffled =
          builder.CreateShuffleVector(bits(0), bits(1), cast<ShuffleVectorInst>(instruction).getShuffleMask());
      for (const auto [lane, source] : enumerate(cast<ShuffleVectorInst>(instruction).getShuffleMask())) {
        if (source < 0) {
          shuffled = builder.CreateInsertElement(shuffled, Constant::getNullValue(type->getScalarType()), lane);
        }
      }
      return shuffled;
    }
    case Instruction::ExtractValue:
      return builder.CreateExtractValue(bits(0), cast<ExtractValueInst>(instruction).getIndices());
    case Instruction::InsertValue:
      return builder.CreateInsertValue(bits(0), bits(1), cast<InsertValueInst>(instruction).getIndices());
    case Instruction::Call: return movedBits(builder, cast<CallInst>(instruction));
    default: return nullptr;
  }
}

/// With a power of two, these are shifts and masks.
Value* ShadowValues::scaledBits(Builder& builder, Instruction& instruction) {
  using namespace PatternMatch;
  Value* value = nullptr;
  const APInt* power = nullptr;
  if (match(&instruction, m_c_Mul(m_Value(value), m_Power2(power))))
    return builder.CreateShl(bitsOf(value), power->logBase2());
  if (match(&instruction, m_UDiv(m_Value(value), m_Power2(power))))
    return builder.CreateLShr(bitsOf(value), power->logBase2());
  if (match(&instruction, m_URem(m_Value(value), m_Power2(power)))) return builder.CreateAnd(bitsOf(value), *power - 1);
  return nullptr;
}

/// For the intrinsics that only move bits about.
Value* ShadowValues::movedBits(Builder& builder, CallInst& call) {
  const Intrinsic::ID id = call.getIntrinsicID();
  if (id == Intrinsic::bswap || id == Intrinsic::bitreverse)
    return builder.CreateUnaryIntrinsic(id, bitsOf(call.getArgOperand(0)));
  if (id != Intrinsic::fshl && id != Intrinsic::fshr) return nullptr;
  Value* distance = call.getArgOperand(2);
  Value* moved = builder.CreateIntrinsic(id, call.getType(),
                                         {bitsOf(call.getArgOperand(0)), bitsOf(call.getArgOperand(1)), distance});
  return either(builder, moved, smear(builder, bitsOf(distance), call.getType()));
}

Value* ShadowValues::selectedBits(Builder& builder, SelectInst& select) {
  Value* chosen =
      builder.CreateSelect(select.getCondition(), bitsOf(select.getTrueValue()), bitsOf(select.getFalseValue()));
  const Shadow condition = of(select.getCondition());
  if (!condition) return chosen;
  return builder.CreateSelect(condition.bits, fillWith(builder, builder.getTrue(), chosen->getType()), chosen);
}

Value* ShadowValues::bitsOf(const Value* value) const {
  const Shadow shadow = of(value);
  return shadow ? shadow.bits : Constant::getNullValue(shadowType(value->getType()));
}

Value* ShadowValues::originAmong(Builder& builder, ArrayRef<Shadow> shadows) const {
  Value* origin = shadows.back().origin;
  for (const Shadow& shadow : reverse(drop_end(shadows))) {
    if (shadow.origin != origin) origin = builder.CreateSelect(anyBitSet(builder, shadow.bits), shadow.origin, origin);
  }
  return origin;
}

void ShadowValues::completePhi(const PHINode& phi) {
  const Shadow shadow = of(&phi);
  for (unsigned edge = 0; edge < phi.getNumIncomingValues(); ++edge) {
    const Value* value = phi.getIncomingValue(edge);
    Value* origin = of(value) ? of(value).origin : Constant::getNullValue(shadow.origin->getType());
    cast<PHINode>(shadow.bits)->addIncoming(bitsOf(value), phi.getIncomingBlock(edge));
    cast<PHINode>(shadow.origin)->addIncoming(origin, phi.getIncomingBlock(edge));
  }
}

}  // namespace clscope::compiler
