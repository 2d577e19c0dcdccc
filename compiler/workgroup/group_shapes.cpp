#include "compiler/workgroup/group_shapes.h"

#include <llvm/IR/InstIterator.h>

#include "compiler/prepare/barriers.h"
#include "compiler/workgroup/geometry.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

bool differsBetweenItems(const Value& value, bool distrustsMemory) {
  const auto* load = dyn_cast<LoadInst>(&value);
  if (load == nullptr) return localIdDimension(value).has_value();
  return !load->isSimple() || (distrustsMemory && !load->hasMetadata(LLVMContext::MD_invariant_load));
}

bool hasBarrier(const Loop& loop) {
  return any_of(loop.blocks(), [](const BasicBlock* block) {
    return any_of(*block, [](const Instruction& instruction) { return barrierKind(instruction).has_value(); });
  });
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

GroupShapes::GroupShapes(Function& entry, bool distrustsMemory)
    : entry_(entry), tree_(entry), shapes_(tree_, [=](const Value& value) {
        return differsBetweenItems(value, distrustsMemory) ? std::optional(Shape::varying()) : std::nullopt;
      }) {}

bool GroupShapes::hasConvergentBarriers() const {
  return all_of(instructions(entry_), [&](const Instruction& instruction) {
    return !barrierKind(instruction) || shapes_.isReachedByAll(instruction.getParent());
  });
}

void separateSharedSteps(Function& entry, bool distrustsMemory) {
  const GroupShapes group(entry, distrustsMemory);
  const ShapeAnalysis& shapes = group.shapes();
  SmallVector<std::tuple<PHINode*, const Loop*, Instruction*>> found;
  for (const Loop* loop : shapes.tree().loops().getLoopsInPreorder()) {
    if (!hasBarrier(*loop)) continue;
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
