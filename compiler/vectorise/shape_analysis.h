#pragma once

#include <llvm/ADT/DenseMap.h>

#include <functional>
#include <optional>

#include "compiler/vectorise/control_tree.h"
#include "compiler/vectorise/shape.h"

namespace clscope::compiler {

/// The shape of every value of a normalised function, and where its lanes may part. The lanes are those of one vector
/// for the vectoriser, and all work-items of a group for the lowering of barriers.
class ShapeAnalysis {
 public:
  using Node = ControlTree::Node;
  /// Gives the shapes that no rule can infer. Other arguments are uniform.
  using Seeds = std::function<std::optional<Shape>(const llvm::Value&)>;

  ShapeAnalysis(const ControlTree& tree, const Seeds& seeds);

  const ControlTree& tree() const { return tree_; }
  const Shape& shapeOf(const llvm::Value* value) const;

  /// Whether every edge into the node carries all the lanes that entered its parent.
  bool isEnteredTogether(const Node& node) const { return together_[node.index]; }
  /// Whether the node runs with all of its parent's lanes, or not at all.
  bool keepsLanes(const Node& node) const;
  /// Whether the block runs with all of the function's lanes, or not at all.
  bool isReachedByAll(const llvm::BasicBlock* block) const;
  /// Whether lanes may leave the loop in different iterations or by different ways.
  bool isDivergent(const Node& loop) const { return divergent_[loop.index]; }

 private:
  bool update(const Node& node, const Seeds& seeds);
  bool updateControl(const Node& node);
  Shape shapeOfPhi(const llvm::PHINode& phi) const;
  bool carriesAllLanes(const llvm::BasicBlock* from, const Node* scope) const;
  bool leavesDivergentLoop(const llvm::BasicBlock* from, const llvm::BasicBlock* to) const;

  const ControlTree& tree_;
  llvm::DenseMap<const llvm::Value*, Shape> shapes_;
  std::vector<bool> together_;
  std::vector<bool> divergent_;
  const Shape uniform_ = Shape::uniform();
};

}  // namespace clscope::compiler
