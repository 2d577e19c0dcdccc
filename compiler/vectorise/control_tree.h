#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Instructions.h>

#include <deque>
#include <vector>

namespace clscope::compiler {

/// Leaves one return, two-way branches only, and natural loops with one latch whose values leave through phis.
void normaliseControlFlow(llvm::Function& function);

/// The successor that the branch's weights say is nearly always taken.
std::optional<unsigned> likelySuccessor(const llvm::BranchInst& branch);

/// A normalised function as nested scopes, in the order in which vector code runs them.
///
/// A block's children are the blocks that it dominates, sorted so that every edge leads forwards. A loop is a node of
/// its own: its first child is its header, and the others are the blocks that follow it.
class ControlTree {
 public:
  struct Node {
    llvm::BasicBlock* block = nullptr;  ///< For a loop, its header.
    llvm::Loop* loop = nullptr;         ///< Null for a block.
    Node* parent = nullptr;
    std::vector<Node*> children;
    unsigned position = 0;  ///< Among its parent's children.
    unsigned index = 0;     ///< In nodes().
    unsigned size = 0;      ///< Instructions in the whole subtree.
    /// Every lane that enters the parent gets here, by whatever path.
    bool isRejoinPoint = true;
  };

  explicit ControlTree(llvm::Function& function);

  /// Parents come before children, and an edge's source before its target unless it closes a loop.
  const std::deque<Node>& nodes() const { return nodes_; }
  const Node& root() const { return nodes_.front(); }
  const llvm::LoopInfo& loops() const { return loops_; }

  const Node& nodeOf(const llvm::BasicBlock* block) const { return *blockNodes_.lookup(block); }
  /// The node that an edge from outside enters: the loop's, if the block is a header.
  const Node& entryOf(const llvm::BasicBlock* block) const;
  bool isBackEdge(const llvm::BasicBlock* from, const llvm::BasicBlock* to) const;

 private:
  Node& addNode(Node* parent, llvm::BasicBlock* block, llvm::Loop* loop);
  void noteEdge(const llvm::BasicBlock* from, const llvm::BasicBlock* to);

  llvm::LoopInfo loops_;
  std::deque<Node> nodes_;
  llvm::DenseMap<const llvm::BasicBlock*, Node*> blockNodes_;
};

}  // namespace clscope::compiler
