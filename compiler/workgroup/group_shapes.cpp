#include "compiler/workgroup/group_shapes.h"

#include <llvm/IR/Dominators.h>

#include "compiler/prepare/abi_values.h"
#include "compiler/prepare/barriers.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

bool differsBetweenItems(const Value& value, bool distrustsMemory) {
  const auto* load = dyn_cast<LoadInst>(&value);
  if (load == nullptr) return localIdDimension(value).has_value();
  return !load->isSimple() || (distrustsMemory && !load->hasMetadata(LLVMContext::MD_invariant_load));
}

bool hasBarrier(const BasicBlock* block) {
  return any_of(*block, [](const Instruction& instruction) { return barrierKind(instruction).has_value(); });
}

/// Whether work-items that have passed the same barriers are in the same iteration. One that can go round without a
/// barrier may meet the others at the same barrier with another count, and must keep its own.
bool keepsItemsInStep(const Loop& loop, const LoopInfo& loops, const DominatorTree& dominators) {
  const bool waitsEachTime = any_of(loop.blocks(), [&](const BasicBlock* block) {
    return loops.getLoopFor(block) == &loop && hasBarrier(block) && dominators.dominates(block, loop.getLoopLatch());
  });
  return waitsEachTime && (loop.isOutermost() || keepsItemsInStep(*loop.getParentLoop(), loops, dominators));
}

/// The operand that a step of the phi adds to it.
Value* stepOf(const PHINode& phi, const Instruction& next) {
  if (next.getNumOperands() != 2) return nullptr;
  if (isa<GetElementPtrInst>(next)) return next.getOperand(0) == &phi ? next.getOperand(1) : nullptr;
  if (next.getOpcode() != Instruction::Add || !is_contained(next.operand_values(), &phi)) return nullptr;
  return next.getOperand(next.getOperand(0) == &phi ? 1 : 0);
}

void separateStep(PHINode& phi, const Loop& loop, Instruction& next, Value* step) {
  IRBuilder<> builder(&phi);
  PHINode* sum = builder.CreatePHI(step->getType(), 2);
  builder.SetInsertPoint(&next);
  Value* nextSum = builder.CreateAdd(sum, step);
  sum->addIncoming(Constant::getNullValue(step->getType()), loop.getLoopPreheader());
  sum->addIncoming(nextSum, loop.getLoopLatch());

  Value* first = phi.getIncomingValueForBlock(loop.getLoopPreheader());
  const auto firstPlus = [&](Value* steps) {
    const auto* address = dyn_cast<GetElementPtrInst>(&next);
    return address != nullptr ? builder.CreateGEP(address->getSourceElementType(), first, steps)
                              : builder.CreateAdd(first, steps);
  };
  next.replaceAllUsesWith(firstPlus(nextSum));
  builder.SetInsertPoint(loop.getHeader()->getFirstInsertionPt());
  phi.replaceAllUsesWith(firstPlus(sum));
  next.eraseFromParent();
  phi.eraseFromParent();
}

}  // namespace

GroupShapes::GroupShapes(Function& entry, bool distrustsMemory) : tree_(entry) {
  SmallPtrSet<const BasicBlock*, 4> driftingHeaders;
  const auto seeds = [&](const Value& value) {
    const auto* phi = dyn_cast<PHINode>(&value);
    const bool differs =
        phi != nullptr ? driftingHeaders.contains(phi->getParent()) : differsBetweenItems(value, distrustsMemory);
    return differs ? std::optional(Shape::varying()) : std::nullopt;
  };
  shapes_.emplace(tree_, seeds);
  isConvergent_ =
      all_of(entry, [&](const BasicBlock& block) { return !hasBarrier(&block) || shapes_->isReachedByAll(&block); });
  if (isConvergent_) return;

  const DominatorTree dominators(entry);
  for (const Loop* loop : tree_.loops().getLoopsInPreorder()) {
    if (any_of(loop->blocks(), hasBarrier) && !keepsItemsInStep(*loop, tree_.loops(), dominators))
      driftingHeaders.insert(loop->getHeader());
  }
  if (!driftingHeaders.empty()) shapes_.emplace(tree_, seeds);
}

void separateSharedSteps(Function& entry, bool distrustsMemory) {
  const GroupShapes group(entry, distrustsMemory);
  const ShapeAnalysis& shapes = group.shapes();
  SmallVector<std::tuple<PHINode*, const Loop*, Instruction*>> found;
  for (const Loop* loop : shapes.tree().loops().getLoopsInPreorder()) {
    if (none_of(loop->blocks(), hasBarrier)) continue;
    for (PHINode& phi : loop->getHeader()->phis()) {
      auto* next = dyn_cast<Instruction>(phi.getIncomingValueForBlock(loop->getLoopLatch()));
      const Value* step = next == nullptr ? nullptr : stepOf(phi, *next);
      if (step != nullptr && shapes.shapeOf(step).isUniform() && !shapes.shapeOf(&phi).isUniform()) {
        found.emplace_back(&phi, loop, next);
      }
    }
  }
  for (const auto& [phi, loop, next] : found) separateStep(*phi, *loop, *next, stepOf(*phi, *next));
}

}  // namespace clscope::compiler
