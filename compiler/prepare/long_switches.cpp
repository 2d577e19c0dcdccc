#include "compiler/prepare/long_switches.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>

namespace clscope::compiler {
namespace {

using namespace llvm;

constexpr size_t kMostCases = 1000;

using Case = std::pair<ConstantInt*, BasicBlock*>;

/// Ends the builder's block with a search among sorted cases, and adds the switches at its leaves to `pieces`.
void emitSearch(IRBuilder<>& builder, SwitchInst& whole, ArrayRef<Case> cases, std::vector<SwitchInst*>& pieces) {
  if (cases.size() <= kMostCases) {
    pieces.push_back(builder.CreateSwitch(whole.getCondition(), whole.getDefaultDest(), cases.size()));
    for (const auto& [value, target] : cases) pieces.back()->addCase(value, target);
    return;
  }
  const size_t middle = cases.size() / 2;
  BasicBlock* below = BasicBlock::Create(whole.getContext(), "", whole.getFunction());
  BasicBlock* above = BasicBlock::Create(whole.getContext(), "", whole.getFunction());
  builder.CreateCondBr(builder.CreateICmpSLT(whole.getCondition(), cases[middle].first), below, above);
  builder.SetInsertPoint(below);
  emitSearch(builder, whole, cases.take_front(middle), pieces);
  builder.SetInsertPoint(above);
  emitSearch(builder, whole, cases.drop_front(middle), pieces);
}

void movePhiInputs(const BasicBlock* from, ArrayRef<SwitchInst*> pieces) {
  DenseMap<PHINode*, Value*> inputs;
  for (SwitchInst* piece : pieces) {
    for (BasicBlock* target : successors(piece)) {
      for (PHINode& phi : target->phis()) {
        Value*& input = inputs[&phi];
        if (input == nullptr) {
          input = phi.getIncomingValueForBlock(from);
          phi.removeIncomingValueIf([&](unsigned index) { return phi.getIncomingBlock(index) == from; }, false);
        }
        phi.addIncoming(input, piece->getParent());
      }
    }
  }
}

void split(SwitchInst& whole) {
  std::vector<Case> cases;
  for (const auto& option : whole.cases()) cases.emplace_back(option.getCaseValue(), option.getCaseSuccessor());
  sort(cases, [](const Case& a, const Case& b) { return a.first->getValue().slt(b.first->getValue()); });
  IRBuilder<> builder(&whole);
  std::vector<SwitchInst*> pieces;
  emitSearch(builder, whole, cases, pieces);
  movePhiInputs(whole.getParent(), pieces);
  whole.eraseFromParent();
}

}  // namespace

void splitLongSwitches(Function& function) {
  for (BasicBlock& block : function) {
    auto* whole = dyn_cast<SwitchInst>(block.getTerminator());
    if (whole != nullptr && whole->getNumCases() > kMostCases) split(*whole);
  }
}

}  // namespace clscope::compiler
