#include "compiler/vectorise/each_lane.h"

#include <llvm/Analysis/VectorUtils.h>

namespace clscope::compiler {
namespace {

using namespace llvm;

/// A vector in memory, where a loop can reach its lanes by number.
class LaneArray {
 public:
  LaneArray(LaneBuilder& builder, Type* type) : builder_(builder), type_(type), stored_(type) {
    // Vectors of other widths are packed bit by bit.
    if (type->isIntegerTy()) stored_ = builder.getIntNTy(std::max(8U, bit_ceil(type->getIntegerBitWidth())));
    array_ = builder.newVariable(builder.widen(stored_));
  }

  void write(Value* vector) const {
    builder_.CreateAlignedStore(resize(vector, builder_.widen(stored_)), array_, array_->getAlign());
  }
  Value* read() const {
    return resize(builder_.CreateAlignedLoad(array_->getAllocatedType(), array_, array_->getAlign()),
                  builder_.widen(type_));
  }
  void write(Value* lane, Value* value) const { builder_.CreateStore(resize(value, stored_), addressOf(lane)); }
  Value* read(Value* lane) const { return resize(builder_.CreateLoad(stored_, addressOf(lane)), type_); }

 private:
  Value* addressOf(Value* lane) const { return builder_.CreateInBoundsGEP(stored_, array_, lane); }
  Value* resize(Value* value, Type* type) const {
    return value->getType() == type ? value : builder_.CreateZExtOrTrunc(value, type);
  }

  LaneBuilder& builder_;
  Type* type_;
  Type* stored_;
  AllocaInst* array_;
};

void loopOverActiveLanes(LaneBuilder& builder, function_ref<void(Value*)> body) {
  const bool counts = builder.allLanesActive();
  Value* first =
      counts ? builder.getInt64(0) : builder.CreateZExt(builder.bitsOf(builder.mask()), builder.getInt64Ty());
  AllocaInst* state = builder.newVariable(builder.getInt64Ty());
  builder.CreateStore(first, state);
  BasicBlock* loop = builder.newBlock();
  BasicBlock* done = builder.newBlock();
  builder.CreateBr(loop);

  builder.SetInsertPoint(loop);
  Value* current = builder.CreateLoad(builder.getInt64Ty(), state);
  body(counts ? current : builder.CreateBinaryIntrinsic(Intrinsic::cttz, current, builder.getTrue()));
  Value* next = counts ? builder.CreateAdd(current, builder.getInt64(1))
                       : builder.CreateAnd(current, builder.CreateSub(current, builder.getInt64(1)));
  builder.CreateStore(next, state);
  builder.CreateCondBr(builder.CreateICmpEQ(next, builder.getInt64(counts ? builder.laneCount() : 0)), done, loop);
  builder.SetInsertPoint(done);
}

/// Gives an operand's value in one lane. Of an address it keeps only the index in memory, which is half as wide.
class OperandReader {
 public:
  OperandReader(LaneBuilder& builder, Value* scalar) : builder_(builder), scalar_(scalar) {
    if (builder.shapeOf(scalar).isUniform()) return;
    if (isa<GetElementPtrInst, SExtInst, ZExtInst>(scalar)) {
      for (Value* operand : cast<Instruction>(scalar)->operand_values()) operands_.emplace_back(builder, operand);
      return;
    }
    lanes_.emplace(builder, scalar->getType());
    lanes_->write(builder.vectorOf(scalar));
  }

  Value* read(Value* lane) const {
    if (lanes_) return lanes_->read(lane);
    if (operands_.empty()) return builder_.baseOf(scalar_);
    return cloneForLane(builder_, cast<Instruction>(*scalar_), operands_, lane);
  }

  static Instruction* cloneForLane(LaneBuilder& builder, Instruction& scalar, ArrayRef<OperandReader> operands,
                                   Value* lane) {
    Instruction* copy = scalar.clone();
    copy->setDebugLoc({});
    for (const auto [index, operand] : enumerate(operands)) copy->setOperand(index, operand.read(lane));
    return builder.Insert(copy);
  }

 private:
  LaneBuilder& builder_;
  Value* scalar_;
  std::optional<LaneArray> lanes_;
  std::vector<OperandReader> operands_;
};

Intrinsic::ID reductionFor(AtomicRMWInst::BinOp operation) {
  switch (operation) {
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub: return Intrinsic::vector_reduce_add;
    case AtomicRMWInst::And: return Intrinsic::vector_reduce_and;
    case AtomicRMWInst::Or: return Intrinsic::vector_reduce_or;
    case AtomicRMWInst::Xor: return Intrinsic::vector_reduce_xor;
    case AtomicRMWInst::Min: return Intrinsic::vector_reduce_smin;
    case AtomicRMWInst::Max: return Intrinsic::vector_reduce_smax;
    case AtomicRMWInst::UMin: return Intrinsic::vector_reduce_umin;
    case AtomicRMWInst::UMax: return Intrinsic::vector_reduce_umax;
    default: return Intrinsic::not_intrinsic;
  }
}

APInt identityOf(Intrinsic::ID reduction, unsigned bits) {
  switch (reduction) {
    case Intrinsic::vector_reduce_and:
    case Intrinsic::vector_reduce_umin: return APInt::getAllOnes(bits);
    case Intrinsic::vector_reduce_smin: return APInt::getSignedMaxValue(bits);
    case Intrinsic::vector_reduce_smax: return APInt::getSignedMinValue(bits);
    default: return APInt::getZero(bits);
  }
}

Value* sumOfLowerLanes(LaneBuilder& builder, Value* values) {
  const unsigned lanes = builder.laneCount();
  Value* zero = Constant::getNullValue(values->getType());
  Value* sums = values;
  for (unsigned distance = 1; distance < lanes; distance *= 2) {
    sums = builder.CreateAdd(sums,
                             builder.CreateShuffleVector(zero, sums, createSequentialMask(lanes - distance, lanes, 0)));
  }
  return builder.CreateSub(sums, values);
}

Value* compareEveryPair(LaneBuilder& builder, Value* scalar) {
  // Lanes whose low halves differ do differ; a false match only costs time.
  Value* keys =
      builder.CreateFreeze(builder.CreateTrunc(builder.vectorOf(scalar), builder.widen(builder.getInt32Ty())));
  const unsigned lanes = builder.laneCount();
  const auto rotated = [&](Value* vector, unsigned by) {
    return builder.CreateShuffleVector(vector, vector, createSequentialMask(by, lanes, 0));
  };
  Value* shared = Constant::getNullValue(builder.mask()->getType());
  for (unsigned by = 1; by < lanes; ++by) {
    Value* same = builder.CreateICmpEQ(keys, rotated(keys, by));
    shared = builder.CreateOr(shared, builder.CreateAnd(same, rotated(builder.mask(), by)));
  }
  return shared;
}

}  // namespace

Value* emitForEachLane(LaneBuilder& builder, Instruction& scalar) {
  std::vector<OperandReader> operands;
  for (Value* operand : scalar.operand_values()) operands.emplace_back(builder, operand);
  Type* type = scalar.getType();
  std::vector<LaneArray> results;
  if (type->isStructTy()) {
    for (Type* member : type->subtypes()) results.emplace_back(builder, member);
  } else if (!type->isVoidTy()) {
    results.emplace_back(builder, type);
  }

  loopOverActiveLanes(builder, [&](Value* lane) {
    Value* result = OperandReader::cloneForLane(builder, scalar, operands, lane);
    for (const auto [index, array] : enumerate(results)) {
      array.write(lane, type->isStructTy() ? builder.CreateExtractValue(result, index) : result);
    }
  });

  if (!type->isStructTy()) return results.empty() ? nullptr : results.front().read();
  Value* record = PoisonValue::get(builder.widen(type));
  for (const auto [index, array] : enumerate(results)) record = builder.CreateInsertValue(record, array.read(), index);
  return record;
}

Value* emitAtomicUpdate(LaneBuilder& builder, AtomicRMWInst& scalar) {
  const Intrinsic::ID reduction = reductionFor(scalar.getOperation());
  if (!builder.shapeOf(scalar.getPointerOperand()).isUniform() || reduction == Intrinsic::not_intrinsic ||
      (!scalar.use_empty() && scalar.getOperation() != AtomicRMWInst::Add)) {
    builder.remark(scalar, Remark::Kind::OneLaneAtATime);
    return emitForEachLane(builder, scalar);
  }
  Value* identity = builder.splat(builder.getInt(identityOf(reduction, scalar.getType()->getIntegerBitWidth())));
  Value* values = builder.CreateSelect(builder.mask(), builder.vectorOf(scalar.getValOperand()), identity);
  AtomicRMWInst* combined =
      builder.CreateAtomicRMW(scalar.getOperation(), builder.baseOf(scalar.getPointerOperand()),
                              builder.CreateUnaryIntrinsic(reduction, values), scalar.getAlign(), scalar.getOrdering());
  return scalar.use_empty() ? nullptr : builder.CreateAdd(builder.splat(combined), sumOfLowerLanes(builder, values));
}

Value* emitSharedInVector(LaneBuilder& builder, Value* scalar) {
  const std::vector<int64_t>& offsets = builder.shapeOf(scalar).offsets;
  const auto fromOffsets = [&]() -> LaneBuilder::Values {
    if (std::set(offsets.begin(), offsets.end()).size() == builder.laneCount())
      return {builder.splat(builder.getFalse())};
    if (!offsets.empty()) return {compareEveryPair(builder, scalar)};
    Value* active = builder.bitsOf(builder.mask());
    Value* others = builder.CreateAnd(active, builder.CreateSub(active, ConstantInt::get(active->getType(), 1)));
    return {builder.splat(builder.CreateIsNotNull(others))};
  };
  const auto inGeneral = [&]() -> LaneBuilder::Values { return {compareEveryPair(builder, scalar)}; };
  return builder.branchOn(builder.guardOf(scalar), fromOffsets, inGeneral).front();
}

}  // namespace clscope::compiler
