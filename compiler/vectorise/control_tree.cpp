#include "compiler/vectorise/control_tree.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/passes.h"

namespace clscope::compiler {

using namespace llvm;

void normaliseControlFlow(Function& function) {
  removeUnreachableBlocks(function);
  // Lowering a switch leaves behind the cases that its value cannot have.
  runPasses(function,
            "lower-switch,unreachableblockelim,mergereturn,fix-irreducible,lower-switch,unreachableblockelim,loop-"
            "simplify,lcssa");
}

std::optional<unsigned> likelySuccessor(const BranchInst& branch) {
  constexpr uint64_t kOdds = 100;
  uint64_t taken = 0;
  uint64_t notTaken = 0;
  if (!extractBranchWeights(branch, taken, notTaken)) return std::nullopt;
  if (taken > kOdds * notTaken) return 0;
  if (notTaken > kOdds * taken) return 1;
  return std::nullopt;
}

ControlTree::ControlTree(Function& function) {
  const DominatorTree dominators(function);
  loops_.analyze(dominators);
  const ReversePostOrderTraversal<Function*> order(&function);
  for (BasicBlock* block : order) {
    Node* parent = nullptr;
    if (const DomTreeNode* dominator = dominators.getNode(block)->getIDom()) {
      parent = blockNodes_.lookup(dominator->getBlock());
      for (const Loop* left = loops_.getLoopFor(parent->block); left != nullptr && !left->contains(block);
           left = left->getParentLoop()) {
        parent = blockNodes_.lookup(left->getHeader())->parent;
      }
    }
    if (loops_.isLoopHeader(block)) parent = &addNode(parent, block, loops_.getLoopFor(block));
    blockNodes_[block] = &addNode(parent, block, nullptr);
  }
  for (const BasicBlock* block : order) {
    for (const BasicBlock* successor : successors(block)) noteEdge(block, successor);
  }
  for (Node& node : reverse(nodes_)) {
    if (node.loop == nullptr) node.size += node.block->size();
    if (node.parent != nullptr) node.parent->size += node.size;
  }
}

const ControlTree::Node& ControlTree::entryOf(const BasicBlock* block) const {
  const Node& node = nodeOf(block);
  return loops_.isLoopHeader(block) ? *node.parent : node;
}

bool ControlTree::isBackEdge(const BasicBlock* from, const BasicBlock* to) const {
  return loops_.isLoopHeader(to) && loops_.getLoopFor(to)->contains(from);
}

ControlTree::Node& ControlTree::addNode(Node* parent, BasicBlock* block, Loop* loop) {
  Node& node = nodes_.emplace_back(Node{.block = block, .loop = loop, .parent = parent});
  node.index = nodes_.size() - 1;
  if (parent != nullptr) {
    node.position = parent->children.size();
    parent->children.push_back(&node);
  }
  return node;
}

/// Marks the nodes that lanes taking this edge pass by.
void ControlTree::noteEdge(const BasicBlock* from, const BasicBlock* to) {
  const Node& target = isBackEdge(from, to) ? nodeOf(to) : entryOf(to);
  unsigned firstPassed = 0;
  for (Node* scope = blockNodes_.lookup(from);; scope = scope->parent) {
    const size_t endPassed = scope == target.parent ? target.position : scope->children.size();
    for (size_t i = firstPassed; i < endPassed; ++i) scope->children[i]->isRejoinPoint = false;
    if (scope == target.parent) return;
    firstPassed = scope->position + 1;
  }
}

}  // namespace clscope::compiler
