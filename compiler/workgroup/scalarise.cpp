#include "compiler/workgroup/scalarise.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/passes.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

/// Pieces of the size of a private array's elements let its copies be interleaved.
uint64_t pieceBytes(const MemIntrinsic& operation, uint64_t length) {
  SmallVector<const Value*, 2> pointers{operation.getRawDest()};
  Align alignment = operation.getDestAlign().valueOrOne();
  if (const auto* copy = dyn_cast<MemTransferInst>(&operation)) {
    pointers.push_back(copy->getRawSource());
    alignment = std::min(alignment, copy->getSourceAlign().valueOrOne());
  }
  uint64_t bytes = 4;
  for (const Value* pointer : pointers) {
    const auto* variable = dyn_cast<AllocaInst>(getUnderlyingObject(pointer));
    Type* type = variable == nullptr ? nullptr : variable->getAllocatedType();
    while (type != nullptr && type->getNumContainedTypes() != 0) type = type->getContainedType(0);
    if (type != nullptr) bytes = std::clamp<uint64_t>(operation.getDataLayout().getTypeAllocSize(type), 1, 8);
  }
  return std::min(bytes, commonAlignment(alignment, length).value());
}

void expandMemoryOperation(MemIntrinsic& operation, uint64_t length) {
  constexpr uint64_t kMostUnrolled = 32;
  const uint64_t bytes = pieceBytes(operation, length);
  IRBuilder<> builder(&operation);
  Type* piece = builder.getIntNTy(bytes * 8);
  const auto pieceAt = [&](Value* index) -> Value* {
    if (const auto* fill = dyn_cast<MemSetInst>(&operation)) {
      return builder.CreateMul(builder.CreateZExt(fill->getValue(), piece),
                               builder.getInt(APInt::getSplat(bytes * 8, APInt(8, 1))));
    }
    return builder.CreateLoad(piece, builder.CreateGEP(piece, cast<MemTransferInst>(operation).getRawSource(), index));
  };
  const auto store = [&](Value* value, Value* index) {
    builder.CreateStore(value, builder.CreateGEP(piece, operation.getRawDest(), index));
  };

  const uint64_t count = length / bytes;
  if (count <= kMostUnrolled) {
    // All loads come first, which makes them one group, and allows overlap.
    const auto values = map_to_vector(seq(count), [&](uint64_t index) { return pieceAt(builder.getInt64(index)); });
    for (const auto [index, value] : enumerate(values)) store(value, builder.getInt64(index));
  } else if (isa<MemMoveInst>(operation)) {
    return;
  } else {
    const auto [body, index] = SplitBlockAndInsertSimpleForLoop(builder.getInt64(count), operation.getIterator());
    builder.SetInsertPoint(body);
    store(pieceAt(index), index);
  }
  operation.eraseFromParent();
}

/// LLVM's own pass leaves casts between a vector and a scalar.
Value* expandBitCast(BitCastInst& cast) {
  IRBuilder<> builder(&cast);
  const bool packs = cast.getSrcTy()->isVectorTy();
  auto* vectorType = llvm::cast<FixedVectorType>(packs ? cast.getSrcTy() : cast.getDestTy());
  const unsigned bits = vectorType->getScalarSizeInBits();
  Type* whole = builder.getIntNTy(bits * vectorType->getNumElements());
  Value* source = cast.getOperand(0);
  Value* result = Constant::getNullValue(packs ? whole : vectorType);
  for (uint64_t i = 0; i < vectorType->getNumElements(); ++i) {
    if (packs) {
      // The unused fourth component of a 3-vector must not spoil the others.
      Value* component = builder.CreateFreeze(builder.CreateExtractElement(source, i));
      component = builder.CreateZExt(builder.CreateBitCast(component, builder.getIntNTy(bits)), whole);
      result = builder.CreateOr(result, builder.CreateShl(component, i * bits));
    } else {
      Value* component = builder.CreateTrunc(builder.CreateLShr(builder.CreateBitCast(source, whole), i * bits),
                                             builder.getIntNTy(bits));
      result = builder.CreateInsertElement(result, builder.CreateBitCast(component, vectorType->getElementType()), i);
    }
  }
  return builder.CreateBitCast(result, cast.getDestTy());
}

/// A vector that fits in 32 bits, such as a pixel, is cheaper to take apart with shifts than with shuffles of bytes.
void accessSmallVectorsWhole(Function& function) {
  for (Instruction& access : make_early_inc_range(instructions(function))) {
    Type* type = isa<LoadInst, StoreInst>(access) ? getLoadStoreType(&access) : nullptr;
    if (type == nullptr || !type->isVectorTy() ||
        isa<AllocaInst>(getUnderlyingObject(getLoadStorePointerOperand(&access))))
      continue;
    const uint64_t bits = function.getDataLayout().getTypeSizeInBits(type);
    if (bits != 16 && bits != 32) continue;
    IRBuilder<> builder(&access);
    Type* whole = builder.getIntNTy(bits);
    if (isa<StoreInst>(access)) {
      access.setOperand(0, builder.CreateBitCast(access.getOperand(0), whole));
      continue;
    }
    Instruction* load = builder.Insert(access.clone());
    load->mutateType(whole);
    access.replaceAllUsesWith(builder.CreateBitCast(load, type));
    access.eraseFromParent();
  }
}

}  // namespace

void scalarise(Function& function) {
  accessSmallVectorsWhole(function);
  SmallVector<Instruction*> candidates;
  for (Instruction& instruction : instructions(function)) {
    if (isa<MemIntrinsic, BitCastInst>(instruction)) candidates.push_back(&instruction);
  }
  for (Instruction* instruction : candidates) {
    if (auto* operation = dyn_cast<MemIntrinsic>(instruction)) {
      if (const auto* length = dyn_cast<ConstantInt>(operation->getLength()))
        expandMemoryOperation(*operation, length->getZExtValue());
    } else if (instruction->getType()->isVectorTy() != instruction->getOperand(0)->getType()->isVectorTy()) {
      instruction->replaceAllUsesWith(expandBitCast(cast<BitCastInst>(*instruction)));
      instruction->eraseFromParent();
    }
  }
  runPasses(function, "scalarizer<load-store>");
}

}  // namespace clscope::compiler
