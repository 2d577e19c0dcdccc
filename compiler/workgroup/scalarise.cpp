#include "compiler/workgroup/scalarise.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/passes.h"
#include "compiler/workgroup/block_operations.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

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
  expandShortBlocks(function);
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* cast = dyn_cast<BitCastInst>(&instruction);
    if (cast == nullptr || cast->getSrcTy()->isVectorTy() == cast->getDestTy()->isVectorTy()) continue;
    cast->replaceAllUsesWith(expandBitCast(*cast));
    cast->eraseFromParent();
  }
  runPasses(function, "scalarizer<load-store>");
}

}  // namespace clscope::compiler
