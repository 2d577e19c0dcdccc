#include "compiler/vectorise/wide_masks.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace clscope::compiler {
namespace {

using namespace llvm;

bool isMask(const Value* value) { return value->getType()->isVectorTy() && value->getType()->isIntOrIntVectorTy(1); }

/// Whether the instruction makes a mask out of masks.
bool isMaskLogic(const Value* value) {
  const auto* instruction = dyn_cast<Instruction>(value);
  return instruction != nullptr && isMask(instruction) &&
         (instruction->isBitwiseLogicOp() ||
          isa<PHINode, SelectInst, ShuffleVectorInst, FreezeInst, InsertElementInst>(instruction));
}

/// The masks that leave their block or are tested, and all that logic connects them with.
SmallSetVector<Instruction*, 16> findControlMasks(Function& function) {
  SmallSetVector<Instruction*, 16> masks;
  for (Instruction& value : instructions(function)) {
    const auto steers = [&](const User* user) {
      return isa<PHINode, BitCastInst>(user) || cast<Instruction>(user)->getParent() != value.getParent();
    };
    if (isMask(&value) && any_of(value.users(), steers)) masks.insert(&value);
  }
  for (size_t i = 0; i < masks.size(); ++i) {
    for (User* user : masks[i]->users()) {
      if (isMaskLogic(user)) masks.insert(cast<Instruction>(user));
    }
    if (!isMaskLogic(masks[i])) continue;
    for (Value* operand : masks[i]->operand_values()) {
      if (isMask(operand) && isa<Instruction>(operand)) masks.insert(cast<Instruction>(operand));
    }
  }
  return masks;
}

class MaskWidener {
 public:
  explicit MaskWidener(LLVMContext& context) : builder_(context) {}

  void define(Instruction& mask) {
    Type* type = mask.getType()->getWithNewBitWidth(32);
    builder_.SetInsertPoint(isa<PHINode>(mask) ? &mask : mask.getNextNode());
    if (isa<PHINode>(mask)) {
      wide_[&mask] = builder_.CreatePHI(type, mask.getNumOperands());
    } else {
      // The code generator would narrow logic on two extensions again, but does not look through a freeze.
      Value* wide =
          isMaskLogic(&mask) ? widenLogic(mask, type) : builder_.CreateFreeze(builder_.CreateSExt(&mask, type));
      wide_[&mask] = wide;
    }
  }

  void redirectUsers(Instruction& mask) {
    if (auto* phi = dyn_cast<PHINode>(&mask)) {
      for (const auto [incoming, from] : zip(phi->incoming_values(), phi->blocks())) {
        cast<PHINode>(wide_[phi])->addIncoming(wide(incoming), from);
      }
    }
    for (Use& use : make_early_inc_range(mask.uses())) {
      auto* user = cast<Instruction>(use.getUser());
      if (isMaskLogic(user) || (!isMaskLogic(&mask) && user->getParent() == mask.getParent())) continue;
      builder_.SetInsertPoint(user);
      use.set(builder_.CreateIsNeg(wide_[&mask]));
    }
  }

 private:
  Value* wide(Value* mask) {
    if (Value* known = wide_.lookup(mask)) return known;
    return builder_.CreateSExt(mask, mask->getType()->getWithNewBitWidth(32));
  }

  Value* widenLogic(Instruction& mask, Type* type) {
    using namespace PatternMatch;
    Value* left = nullptr;
    Value* right = nullptr;
    const bool isAnd = match(&mask, m_LogicalAnd(m_Value(left), m_Value(right)));
    if (isAnd || match(&mask, m_LogicalOr(m_Value(left), m_Value(right)))) {
      return builder_.CreateBinOp(isAnd ? Instruction::And : Instruction::Or, wide(left), wide(right));
    }
    Instruction* copy = mask.clone();
    copy->mutateType(type);
    for (Use& operand : copy->operands()) {
      const bool isCondition = isa<SelectInst>(copy) && operand.getOperandNo() == 0;
      if (isCondition && isMask(operand)) operand.set(builder_.CreateIsNeg(wide(operand)));
      if (!isCondition && operand->getType()->isIntOrIntVectorTy(1)) operand.set(wide(operand));
    }
    return builder_.Insert(copy);
  }

  IRBuilder<> builder_;
  DenseMap<Value*, Value*> wide_;
};

}  // namespace

void widenMasks(Function& function) {
  const auto masks = findControlMasks(function);
  MaskWidener widener(function.getContext());
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
    for (Instruction& instruction : make_early_inc_range(*block)) {
      if (masks.contains(&instruction)) widener.define(instruction);
    }
  }
  for (Instruction* mask : masks) widener.redirectUsers(*mask);
  for (Instruction* mask : masks) {
    if (!isMaskLogic(mask)) continue;
    mask->replaceAllUsesWith(PoisonValue::get(mask->getType()));
    mask->eraseFromParent();
  }
}

}  // namespace clscope::compiler
