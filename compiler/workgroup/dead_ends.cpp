#include "compiler/workgroup/dead_ends.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/abi.h"
#include "compiler/calls.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

void rejoin(BasicBlock& deadEnd, BranchInst& branch) {
  BasicBlock* from = branch.getParent();
  const unsigned index = branch.getSuccessor(0) == &deadEnd ? 0 : 1;
  BasicBlock* onward = branch.getSuccessor(1 - index);

  ValueToValueMapTy copies;
  BasicBlock* copy = CloneBasicBlock(&deadEnd, copies, "", from->getParent());
  for (PHINode& phi : deadEnd.phis()) {
    auto* copiedPhi = cast<PHINode>(copies[&phi]);
    copies[&phi] = phi.getIncomingValueForBlock(from);
    copiedPhi->eraseFromParent();
  }
  remapInstructionsInBlocks({copy}, copies);
  BasicBlock* join = BasicBlock::Create(from->getContext(), "", from->getParent());
  BranchInst::Create(onward, join);
  onward->replacePhiUsesWith(from, join);
  ReplaceInstWithInst(copy->getTerminator(), BranchInst::Create(join));

  deadEnd.removePredecessor(from, /*KeepOneInputPHIs=*/true);
  branch.setSuccessor(index, copy);
  branch.setSuccessor(1 - index, join);
  MDBuilder weights(from->getContext());
  branch.setMetadata(LLVMContext::MD_prof,
                     index == 0 ? weights.createUnlikelyBranchWeights() : weights.createLikelyBranchWeights());
}

}  // namespace

void rejoinDeadEnds(Function& function) {
  for (const StringRef name : {StringRef(abi::kAbandon), StringRef("llvm.trap")}) {
    for (CallInst* call : callsTo(function, name)) call->eraseFromParent();
  }
  FunctionCallee abandon =
      function.getParent()->getOrInsertFunction(abi::kAbandon, Type::getVoidTy(function.getContext()));
  cast<Function>(abandon.getCallee())->setAttributes({});

  SmallSetVector<BasicBlock*, 8> deadEnds;
  for (BasicBlock& block : function) {
    if (isa<UnreachableInst>(block.getTerminator())) deadEnds.insert(&block);
  }
  for (BasicBlock* block : deadEnds) {
    IRBuilder<>(block->getTerminator()).CreateCall(abandon);
    ReplaceInstWithInst(block->getTerminator(), ReturnInst::Create(function.getContext()));
    for (BasicBlock* from : to_vector(predecessors(block))) {
      auto* branch = dyn_cast<BranchInst>(from->getTerminator());
      const auto goesOn = [&](BasicBlock* next) { return !deadEnds.contains(next); };
      if (branch != nullptr && any_of(successors(from), goesOn)) rejoin(*block, *branch);
    }
  }
  removeUnreachableBlocks(function);
}

}  // namespace clscope::compiler
