#include "compiler/vectorise/wide_masks.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace clscope::compiler {

using namespace llvm;

void widenMasksBetweenBlocks(Function& function) {
  const auto crossesBlocks = [](const Use& use) {
    const auto* user = cast<Instruction>(use.getUser());
    return isa<PHINode>(user) || isa<PHINode>(use) || user->getParent() != cast<Instruction>(use)->getParent();
  };
  SmallVector<Instruction*> masks;
  for (Instruction& instruction : instructions(function)) {
    if (!instruction.getType()->isVectorTy() || !instruction.getType()->isIntOrIntVectorTy(1)) continue;
    if (isa<PHINode>(instruction) || any_of(instruction.uses(), crossesBlocks)) masks.push_back(&instruction);
  }

  IRBuilder<> builder(function.getContext());
  DenseMap<Value*, Value*> wide;
  for (Instruction* mask : masks) {
    Type* type = mask->getType()->getWithNewBitWidth(32);
    builder.SetInsertPoint(isa<PHINode>(mask) ? mask : mask->getNextNode());
    wide[mask] = isa<PHINode>(mask) ? builder.CreatePHI(type, mask->getNumOperands()) : builder.CreateSExt(mask, type);
  }
  for (Instruction* mask : masks) {
    if (auto* phi = dyn_cast<PHINode>(mask)) {
      for (const auto [incoming, from] : zip(phi->incoming_values(), phi->blocks())) {
        Value* widened = isa<Constant>(incoming) ? builder.CreateSExt(incoming, wide[phi]->getType()) : wide[incoming];
        cast<PHINode>(wide[phi])->addIncoming(widened, from);
      }
    }
    for (Use& use : make_early_inc_range(mask->uses())) {
      if (!crossesBlocks(use) || isa<PHINode>(use.getUser())) continue;
      builder.SetInsertPoint(cast<Instruction>(use.getUser()));
      use.set(builder.CreateIsNeg(wide[mask]));
    }
  }
  for (Instruction* mask : masks) {
    if (!isa<PHINode>(mask)) continue;
    mask->replaceAllUsesWith(PoisonValue::get(mask->getType()));
    mask->eraseFromParent();
  }
}

}  // namespace clscope::compiler
