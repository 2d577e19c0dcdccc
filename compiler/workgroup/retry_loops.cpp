#include "compiler/workgroup/retry_loops.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

#include "compiler/prepare/barriers.h"
#include "compiler/vectorise/control_tree.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

/// The compare-and-swap whose outcome the condition tests.
const AtomicCmpXchgInst* testedSwap(const Value* condition) {
  if (const auto* part = dyn_cast<ExtractValueInst>(condition))
    return dyn_cast<AtomicCmpXchgInst>(part->getAggregateOperand());
  if (!isa<CmpInst, BitCastInst>(condition)) return nullptr;
  for (const Value* operand : cast<Instruction>(condition)->operand_values()) {
    if (const AtomicCmpXchgInst* swap = testedSwap(operand)) return swap;
  }
  return nullptr;
}

/// A loop that expects whatever it last saw ends by itself. One that expects a certain value is waiting for a lock.
bool retriesSwap(const Loop& loop) {
  const BasicBlock* exiting = loop.getExitingBlock();
  const auto* branch = exiting == nullptr ? nullptr : dyn_cast<BranchInst>(exiting->getTerminator());
  const AtomicCmpXchgInst* swap = branch == nullptr ? nullptr : testedSwap(branch->getCondition());
  if (swap == nullptr || exiting != loop.getLoopLatch() || !loop.contains(swap)) return false;
  const Value* expected = swap->getCompareOperand();
  if (isa<BitCastInst>(expected)) expected = cast<Instruction>(expected)->getOperand(0);
  return isa<PHINode, LoadInst>(expected) && !loop.isLoopInvariant(expected) &&
         none_of(loop.blocks(), [](const BasicBlock* block) {
           return any_of(*block, [](const Instruction& instruction) { return barrierKind(instruction).has_value(); });
         });
}

}  // namespace

void outlineRetryLoops(Function& entry) {
  const LoopInfo loops{DominatorTree(entry)};
  SmallVector<SmallVector<BasicBlock*>> found;
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    if (loop->isInnermost() && retriesSwap(*loop)) found.emplace_back(loop->blocks());
  }
  for (const auto& blocks : found) CodeExtractor(blocks).extractCodeRegion(CodeExtractorAnalysisCache(entry));
  if (found.empty()) return;
  // The extractor marks the lifetimes of the variables through which a loop's results come back.
  for (BasicBlock& block : entry) {
    for (Instruction& instruction : make_early_inc_range(block)) {
      if (instruction.isLifetimeStartOrEnd()) instruction.eraseFromParent();
    }
  }
  normaliseControlFlow(entry);
}

}  // namespace clscope::compiler
