#include "compiler/workgroup/outlining.h"

#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

#include "compiler/abi.h"
#include "compiler/builtins/plain_ir.h"
#include "compiler/calls.h"
#include "compiler/prepare/barriers.h"
#include "compiler/workgroup/group_shapes.h"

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
  return isa<PHINode, LoadInst>(expected) && !loop.isLoopInvariant(expected);
}

using Blocks = SmallVector<BasicBlock*>;

bool isLongAndRare(const ControlTree::Node& node, const ShapeAnalysis& shapes) {
  constexpr unsigned kLong = 40;
  const BasicBlock* from = node.block->getSinglePredecessor();
  const auto* branch = from == nullptr ? nullptr : dyn_cast<BranchInst>(from->getTerminator());
  if (node.size < kLong || branch == nullptr || branch->isUnconditional() || node.parent->loop != nullptr) return false;
  const std::optional<unsigned> likely = likelySuccessor(*branch);
  return likely && branch->getSuccessor(*likely) != node.block && !shapes.shapeOf(branch->getCondition()).isUniform();
}

Blocks blocksUnder(const ControlTree::Node& root) {
  Blocks blocks;
  for (SmallVector<const ControlTree::Node*> pending{&root}; !pending.empty();) {
    const ControlTree::Node* node = pending.pop_back_val();
    if (node->loop == nullptr) blocks.push_back(node->block);
    append_range(pending, node->children);
  }
  return blocks;
}

bool canRunAlone(const BasicBlock* block) {
  return none_of(*block, [](const Instruction& instruction) {
    return barrierKind(instruction) || isa<ReturnInst>(instruction) || calls(instruction, abi::kLocalId);
  });
}

SmallVector<Blocks> findSerialCode(Function& entry) {
  const GroupShapes group(entry, false);
  SmallVector<Blocks> found;
  SmallPtrSet<const BasicBlock*, 16> taken;
  for (const ControlTree::Node& node : group.shapes().tree().nodes()) {
    if (taken.contains(node.block)) continue;
    Blocks blocks;
    if (node.loop != nullptr && node.loop->isInnermost() && retriesSwap(*node.loop))
      append_range(blocks, node.loop->blocks());
    if (node.loop == nullptr && isLongAndRare(node, group.shapes())) blocks = blocksUnder(node);
    if (blocks.empty() || !all_of(blocks, canRunAlone)) continue;
    taken.insert_range(blocks);
    found.push_back(std::move(blocks));
  }
  return found;
}

}  // namespace

void outlineSerialCode(Function& entry) {
  const SmallVector<Blocks> found = findSerialCode(entry);
  if (found.empty()) return;
  const CodeExtractorAnalysisCache cache(entry);
  for (const auto& blocks : found) CodeExtractor(blocks).extractCodeRegion(cache);
  // The extractor marks the lifetimes of the variables through which results come back.
  removeHints(entry);
  normaliseControlFlow(entry);
}

}  // namespace clscope::compiler
