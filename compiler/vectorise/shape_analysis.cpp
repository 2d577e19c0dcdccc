#include "compiler/vectorise/shape_analysis.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

namespace clscope::compiler {

using namespace llvm;

ShapeAnalysis::ShapeAnalysis(const ControlTree& tree, const Seeds& seeds)
    : tree_(tree), together_(tree.nodes().size(), true), divergent_(tree.nodes().size(), false) {
  const Function& function = *tree.root().block->getParent();
  for (const Argument& argument : function.args()) shapes_[&argument] = seeds(argument).value_or(uniform_);
  for (const BasicBlock& block : function) {
    for (const Instruction& instruction : block) {
      if (!instruction.getType()->isVoidTy()) shapes_.try_emplace(&instruction);
    }
  }
  // Everything starts at its best and only gets worse, so this ends.
  for (bool changed = true; changed;) {
    changed = false;
    for (const Node& node : tree.nodes()) changed |= update(node, seeds);
  }
}

const Shape& ShapeAnalysis::shapeOf(const Value* value) const {
  const auto found = shapes_.find(value);
  return found == shapes_.end() ? uniform_ : found->second;
}

bool ShapeAnalysis::keepsLanes(const Node& node) const {
  const bool isHeader = node.parent != nullptr && node.parent->loop != nullptr && node.position == 0;
  return isHeader ? !isDivergent(*node.parent) : node.isRejoinPoint || isEnteredTogether(node);
}

bool ShapeAnalysis::isReachedByAll(const BasicBlock* block) const {
  for (const Node* node = &tree_.nodeOf(block); node != nullptr; node = node->parent) {
    if (!keepsLanes(*node)) return false;
  }
  return true;
}

bool ShapeAnalysis::update(const Node& node, const Seeds& seeds) {
  bool changed = updateControl(node);
  if (node.loop != nullptr) return changed;
  for (const Instruction& instruction : *node.block) {
    if (instruction.getType()->isVoidTy()) continue;
    Shape& known = shapes_.find(&instruction)->second;
    if (known.isVarying()) continue;
    std::optional<Shape> shape = seeds(instruction);
    if (!shape) {
      const auto* phi = dyn_cast<PHINode>(&instruction);
      shape = phi != nullptr ? shapeOfPhi(*phi) : inferShape(instruction, [this](const Value* value) -> const Shape& {
                                                    return shapeOf(value);
                                                  }).shape;
    }
    Shape weaker = meet(known, *shape);
    changed |= weaker != known;
    known = std::move(weaker);
  }
  return changed;
}

bool ShapeAnalysis::updateControl(const Node& node) {
  const bool wasTogether = together_[node.index];
  const bool wasDivergent = divergent_[node.index];
  if (&tree_.entryOf(node.block) == &node) {
    for (const BasicBlock* from : predecessors(node.block)) {
      if (!tree_.isBackEdge(from, node.block) && !carriesAllLanes(from, node.parent)) together_[node.index] = false;
    }
  }
  if (node.loop != nullptr) {
    SmallVector<BasicBlock*> exiting;
    node.loop->getExitingBlocks(exiting);
    for (const BasicBlock* from : exiting) {
      if (!carriesAllLanes(from, node.children.front())) divergent_[node.index] = true;
    }
  }
  return wasTogether != together_[node.index] || wasDivergent != divergent_[node.index];
}

Shape ShapeAnalysis::shapeOfPhi(const PHINode& phi) const {
  const BasicBlock* block = phi.getParent();
  // The lanes that are still in a loop are all in the same iteration.
  if (!tree_.loops().isLoopHeader(block) && !isEnteredTogether(tree_.nodeOf(block))) {
    const BasicBlock* only = block->getUniquePredecessor();
    if (only == nullptr || leavesDivergentLoop(only, block)) return Shape::varying();
  }
  Shape shape;
  for (const Value* incoming : phi.incoming_values()) {
    if (!isa<UndefValue>(incoming)) shape = meet(shape, shapeOf(incoming));
  }
  // With nothing but an undefined value to go by so far, the best guess is uniform.
  return shape.kind == Shape::Kind::Unknown ? uniform_ : shape;
}

bool ShapeAnalysis::carriesAllLanes(const BasicBlock* from, const Node* scope) const {
  const auto* branch = dyn_cast<BranchInst>(from->getTerminator());
  if (branch != nullptr && branch->isConditional()) {
    const Shape& condition = shapeOf(branch->getCondition());
    if (condition.kind != Shape::Kind::Unknown && !condition.isUniform()) return false;
  }
  for (const Node* node = &tree_.nodeOf(from); node != scope; node = node->parent) {
    if (!keepsLanes(*node)) return false;
  }
  return true;
}

bool ShapeAnalysis::leavesDivergentLoop(const BasicBlock* from, const BasicBlock* to) const {
  for (const Loop* loop = tree_.loops().getLoopFor(from); loop != nullptr && !loop->contains(to);
       loop = loop->getParentLoop()) {
    if (isDivergent(tree_.entryOf(loop->getHeader()))) return true;
  }
  return false;
}

}  // namespace clscope::compiler
