#include "compiler/vectorise/control_flow.h"

#include <llvm/IR/MDBuilder.h>

#include "compiler/vectorise/arithmetic.h"
#include "compiler/vectorise/block_body.h"

namespace clscope::compiler {
namespace {

using namespace llvm;
using Node = ControlTree::Node;

/// Whether running the node for no lane is harmless, and cheaper than finding out that there is none.
bool mayRunIdle(const Node& node) {
  constexpr unsigned kMostInstructions = 12;
  if (node.loop != nullptr || !node.children.empty() || node.size > kMostInstructions) return false;
  const auto* branch = dyn_cast<BranchInst>(node.block->getTerminator());
  return branch != nullptr && branch->isUnconditional() && all_of(*node.block, [](const Instruction& instruction) {
           return isa<PHINode, BranchInst>(instruction) || (hasVectorForm(instruction) && !instruction.isIntDivRem());
         });
}

/// The builder has no insertion point after a jump, until some other path joins.
class ControlEmitter {
 public:
  ControlEmitter(LaneBuilder& builder, const ShapeAnalysis& shapes)
      : builder_(builder),
        shapes_(shapes),
        tree_(shapes.tree()),
        states_(tree_.nodes().size()),
        copyBudget_(2 * tree_.root().size) {}

  void emit() {
    emitNode(tree_.root());
    if (isReachable()) builder_.CreateRetVoid();
  }

 private:
  struct State {
    /// Where edges jump to: those that carry all lanes, and those that close a loop.
    BasicBlock* start = nullptr;
    /// The lanes that wait to enter the node, or that are in the loop's current iteration.
    AllocaInst* lanes = nullptr;
  };
  struct PhiVariables {
    AllocaInst* base = nullptr;
    AllocaInst* guard = nullptr;
    AllocaInst* vector = nullptr;
  };

  bool isReachable() const { return builder_.GetInsertBlock() != nullptr; }

  void jump(BasicBlock* to) {
    if (isReachable()) builder_.CreateBr(to);
    builder_.ClearInsertionPoint();
  }

  void continueAt(BasicBlock* join) {
    jump(join);
    if (pred_empty(join)) {
      join->eraseFromParent();
    } else {
      builder_.SetInsertPoint(join);
    }
  }

  void emitIf(Value* condition, function_ref<void()> then, function_ref<void()> otherwise, MDNode* weights = nullptr) {
    if (LaneBuilder::isAllTrue(condition)) return builder_.inScope(builder_.mask(), then);
    if (LaneBuilder::isAllFalse(condition)) return builder_.inScope(builder_.mask(), otherwise);
    const std::array starts{builder_.newBlock(), builder_.newBlock()};
    BasicBlock* join = builder_.newBlock();
    builder_.CreateCondBr(condition, starts[0], starts[1], weights);
    for (BasicBlock* start : starts) {
      builder_.SetInsertPoint(start);
      builder_.inScope(builder_.mask(), start == starts[0] ? then : otherwise);
      jump(join);
    }
    continueAt(join);
  }

  void emitIfAny(Value* lanes, function_ref<void()> then, MDNode* weights = nullptr) {
    emitIf(builder_.any(lanes), [&] { builder_.inScope(lanes, then); }, [] {}, weights);
  }

  /// Whether the node is emitted at the one edge that enters it, rather than after its earlier siblings.
  bool followsItsEdge(const Node& node) const {
    if (node.parent->loop != nullptr) return node.position == 0;
    return node.loop != nullptr || node.block->getSinglePredecessor() != nullptr;
  }

  void emitNode(const Node& node) {
    for (const Node* child : node.children) {
      if (!followsItsEdge(*child)) openJoin(*child);
    }
    if (node.loop != nullptr) {
      emitLoop(node);
    } else {
      readPhis(*node.block);
      emitBlockBody(builder_, *node.block);
      emitBranch(node);
    }
    for (const Node* child : node.children) {
      if (!followsItsEdge(*child)) emitJoin(*child);
    }
  }

  void emitLoop(const Node& loop) {
    State& state = states_[loop.index];
    state.start = builder_.newBlock();
    Value* lanes = builder_.mask();
    if (shapes_.isDivergent(loop)) {
      state.lanes = builder_.newVariable(lanes->getType());
      builder_.CreateStore(lanes, state.lanes);
    }
    continueAt(state.start);
    if (state.lanes != nullptr) lanes = builder_.CreateLoad(lanes->getType(), state.lanes);
    builder_.inScope(lanes, [&] { emitNode(*loop.children.front()); });
  }

  void openJoin(const Node& node) {
    State& state = states_[node.index];
    if (shapes_.isEnteredTogether(node)) {
      state.start = builder_.newBlock();
      return;
    }
    if (!node.isRejoinPoint) {
      state.lanes = builder_.newVariable(builder_.mask()->getType());
      builder_.CreateStore(Constant::getNullValue(builder_.mask()->getType()), state.lanes);
    }
    // Else a value would seem to live on from an earlier iteration of an enclosing loop.
    for (const PHINode& phi : node.block->phis()) {
      const PhiVariables& variables = variablesOf(phi);
      for (AllocaInst* variable : {variables.base, variables.guard, variables.vector}) {
        if (variable != nullptr) builder_.CreateStore(PoisonValue::get(variable->getAllocatedType()), variable);
      }
    }
  }

  void emitJoin(const Node& node) {
    const State& state = states_[node.index];
    if (shapes_.isEnteredTogether(node)) {
      BasicBlock* after = builder_.newBlock();
      jump(after);
      continueAt(state.start);
      if (isReachable()) builder_.inScope(builder_.mask(), [&] { emitNode(node); });
      continueAt(after);
    } else if (isReachable() && node.isRejoinPoint) {
      builder_.inScope(builder_.mask(), [&] { emitNode(node); });
    } else if (isReachable()) {
      emitIfAny(builder_.CreateLoad(builder_.mask()->getType(), state.lanes), [&] { emitNode(node); });
    }
  }

  void emitBranch(const Node& node) {
    auto* branch = dyn_cast<BranchInst>(node.block->getTerminator());
    if (branch == nullptr) return;
    if (branch->isUnconditional()) return emitEdge(*branch, 0);

    Value* condition = branch->getCondition();
    const auto branchTogether = [&] {
      emitIf(
          builder_.baseOf(condition), [&] { emitEdge(*branch, 0); }, [&] { emitEdge(*branch, 1); },
          branch->getMetadata(LLVMContext::MD_prof));
    };
    const auto branchApart = [&] { emitMaskedEdges(*branch); };
    if (LaneBuilder::isAllTrue(builder_.guardOf(condition))) return branchTogether();

    const std::optional<unsigned> likely = likelySuccessor(*branch);
    const bool isLikelyUniform = shapes_.shapeOf(condition).isLikelyUniform();
    if ((!likely && !isLikelyUniform) || !mayCopySuccessors(node)) return branchApart();
    // Lanes seldom part here, so the usual case gets a copy of the successors that needs no new mask.
    MDNode* weights = MDBuilder(builder_.getContext()).createLikelyBranchWeights();
    if (!likely) return emitIf(builder_.guardOf(condition), branchTogether, branchApart, weights);
    emitIf(allTake(*branch, *likely), [&] { emitEdge(*branch, *likely); }, branchApart, weights);
  }

  bool mayCopySuccessors(const Node& node) {
    constexpr unsigned kSmall = 24;
    unsigned size = 0;
    for (const Node* child : node.children) size += followsItsEdge(*child) ? child->size : 0;
    if (size <= kSmall) return true;
    if (!builder_.allLanesActive() || size > copyBudget_) return false;
    copyBudget_ -= size;
    return true;
  }

  Value* lanesTaking(BranchInst& branch, unsigned successor) {
    Value* condition = builder_.vectorOf(branch.getCondition());
    // Idle lanes may hold poison, which `and` would let into the mask.
    return builder_.CreateLogicalAnd(builder_.mask(), successor == 0 ? condition : builder_.CreateNot(condition));
  }

  Value* allTake(BranchInst& branch, unsigned successor) {
    Value* condition = branch.getCondition();
    if (!shapes_.shapeOf(condition).isLikelyUniform())
      return builder_.CreateNot(builder_.any(lanesTaking(branch, 1 - successor)));
    Value* base = builder_.baseOf(condition);
    return builder_.CreateLogicalAnd(builder_.guardOf(condition), successor == 0 ? base : builder_.CreateNot(base));
  }

  void emitMaskedEdges(BranchInst& branch) {
    const std::array lanes{lanesTaking(branch, 0), lanesTaking(branch, 1)};
    const auto entersNow = [&](unsigned successor) {
      const BasicBlock* to = branch.getSuccessor(successor);
      return tree_.isBackEdge(branch.getParent(), to) || followsItsEdge(tree_.entryOf(to));
    };
    // An edge that closes a loop must come last. One that only leaves values behind needs no blend if it comes first.
    const bool swapped =
        tree_.isBackEdge(branch.getParent(), branch.getSuccessor(0)) || (entersNow(0) && !entersNow(1));
    for (const unsigned successor : {unsigned{swapped}, unsigned{!swapped}}) {
      const BasicBlock* to = branch.getSuccessor(successor);
      if (!isReachable() || LaneBuilder::isAllFalse(lanes[successor])) continue;
      if (entersNow(successor) && !runsIdle(*branch.getParent(), *to)) {
        const bool isRare = likelySuccessor(branch) == 1 - successor;
        emitIfAny(
            lanes[successor], [&] { emitEdge(branch, successor); },
            isRare ? MDBuilder(builder_.getContext()).createUnlikelyBranchWeights() : nullptr);
      } else {
        builder_.inScope(lanes[successor], [&] { emitEdge(branch, successor); });
      }
    }
  }

  bool runsIdle(const BasicBlock& from, const BasicBlock& to) const {
    if (tree_.isBackEdge(&from, &to) || !mayRunIdle(tree_.entryOf(&to))) return false;
    return !tree_.isBackEdge(&to, to.getSingleSuccessor());
  }

  void emitEdge(BranchInst& branch, unsigned successor) {
    BasicBlock* from = branch.getParent();
    BasicBlock* to = branch.getSuccessor(successor);
    const Node& target = tree_.entryOf(to);
    const State& state = states_[target.index];
    const bool closesLoop = tree_.isBackEdge(from, to);
    const bool waits = !closesLoop && !followsItsEdge(target) && !shapes_.isEnteredTogether(target);
    writePhis(*from, *to, waits);
    if (closesLoop) {
      if (state.lanes != nullptr) builder_.CreateStore(builder_.mask(), state.lanes);
      jump(state.start);
    } else if (followsItsEdge(target)) {
      emitNode(target);
    } else if (!waits) {
      jump(state.start);
    } else if (state.lanes != nullptr) {
      Value* earlier = builder_.CreateLoad(builder_.mask()->getType(), state.lanes);
      builder_.CreateStore(builder_.CreateOr(earlier, builder_.mask()), state.lanes);
    }
  }

  const PhiVariables& variablesOf(const PHINode& phi) {
    const auto [found, isNew] = phis_.try_emplace(&phi);
    if (isNew) {
      const Shape& shape = shapes_.shapeOf(&phi);
      if (shape.isAffine()) found->second.base = builder_.newVariable(phi.getType());
      if (shape.guarded) found->second.guard = builder_.newVariable(builder_.getInt1Ty());
      if (shape.guarded || shape.isVarying())
        found->second.vector = builder_.newVariable(builder_.widen(phi.getType()));
    }
    return found->second;
  }

  void writePhis(BasicBlock& from, BasicBlock& to, bool keepsOtherLanes) {
    for (const PHINode& phi : to.phis()) {
      Value* incoming = phi.getIncomingValueForBlock(&from);
      const PhiVariables variables = variablesOf(phi);
      if (variables.base != nullptr) builder_.CreateStore(builder_.baseOf(incoming), variables.base);
      if (variables.guard != nullptr) builder_.CreateStore(builder_.guardOf(incoming), variables.guard);
      if (variables.vector == nullptr) continue;
      Value* vector = builder_.vectorOf(incoming);
      if (keepsOtherLanes) {
        vector =
            builder_.CreateSelect(builder_.mask(), vector, builder_.CreateLoad(vector->getType(), variables.vector));
      }
      builder_.CreateStore(vector, variables.vector);
    }
  }

  void readPhis(BasicBlock& block) {
    const auto read = [&](AllocaInst* variable) -> Value* {
      return variable == nullptr ? nullptr : builder_.CreateLoad(variable->getAllocatedType(), variable);
    };
    for (const PHINode& phi : block.phis()) {
      const PhiVariables variables = variablesOf(phi);
      builder_.define(&phi, {read(variables.base), read(variables.guard), read(variables.vector)});
    }
  }

  LaneBuilder& builder_;
  const ShapeAnalysis& shapes_;
  const ControlTree& tree_;
  std::vector<State> states_;
  DenseMap<const PHINode*, PhiVariables> phis_;
  unsigned copyBudget_;  ///< How many more instructions may be emitted twice.
};

}  // namespace

void emitControlFlow(LaneBuilder& builder, const ShapeAnalysis& shapes) { ControlEmitter(builder, shapes).emit(); }

}  // namespace clscope::compiler
