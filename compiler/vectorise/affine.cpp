#include "compiler/vectorise/affine.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>

#include "compiler/prepare/division.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

/// Builds the test that a GuardRule names.
class GuardEmitter {
 public:
  GuardEmitter(LaneBuilder& builder, Instruction& scalar, const Inference& inference)
      : builder_(builder), scalar_(scalar), inference_(inference), moving_(scalar.getOperand(inference.operand)) {}

  Value* emit() {
    switch (inference_.rule) {
      case GuardRule::None: return builder_.getTrue();
      case GuardRule::NoWrap: return doesNotWrap(moving_, inference_.isSigned);
      case GuardRule::NotClamped: return isNotClamped();
      case GuardRule::OneQuotient: return hasOneQuotient();
      case GuardRule::Aligned: return isAligned();
      case GuardRule::OneOutcome: return hasOneOutcome();
      case GuardRule::Selected: break;
    }
    Value* condition = builder_.baseOf(scalar_.getOperand(0));
    return inference_.operand == 1 ? condition : builder_.CreateNot(condition);
  }

 private:
  Value* number(Value* scalar) {
    Value* base = builder_.baseOf(scalar);
    return base->getType()->isPointerTy() ? builder_.CreatePtrToInt(base, builder_.getInt64Ty()) : base;
  }
  Value* laneAt(Value* scalar, int64_t offset) {
    Value* base = number(scalar);
    return builder_.CreateAdd(base, ConstantInt::getSigned(base->getType(), offset));
  }
  Value* lowest(Value* scalar) { return laneAt(scalar, builder_.shapeOf(scalar).lowest()); }
  Value* highest(Value* scalar) { return laneAt(scalar, builder_.shapeOf(scalar).highest()); }
  Value* other() { return scalar_.getOperand(1 - inference_.operand); }
  Constant* span() { return ConstantInt::get(number(moving_)->getType(), builder_.shapeOf(moving_).span()); }

  Value* doesNotWrap(Value* scalar, bool isSigned) {
    const Shape& shape = builder_.shapeOf(scalar);
    // An idle lane's overflow is no promise broken, but it would still make the test of the outermost lanes wrong.
    if (shape.offsets.empty() || (isSigned && shape.noSignedWrap && builder_.allLanesActive()))
      return builder_.getTrue();
    Value* low = lowest(scalar);
    const unsigned bits = low->getType()->getIntegerBitWidth();
    const APInt last = (isSigned ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits)) - shape.span();
    const KnownBits known = computeKnownBits(low, scalar_.getDataLayout());
    if (isSigned ? known.getSignedMaxValue().sle(last) : known.getMaxValue().ule(last)) return builder_.getTrue();
    return builder_.CreateICmp(isSigned ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE, low, builder_.getInt(last));
  }

  Value* isNotClamped() {
    const CmpInst::Predicate wins = CmpInst::getNonStrictPredicate(cast<MinMaxIntrinsic>(scalar_).getPredicate());
    Value* nearest = ICmpInst::isLE(wins) ? highest(moving_) : lowest(moving_);
    return builder_.CreateAnd(doesNotWrap(moving_, inference_.isSigned),
                              builder_.CreateICmp(wins, nearest, number(other())));
  }

  Value* hasOneQuotient() {
    Value* low = lowest(moving_);
    Value* operand = number(other());
    Value* one = ConstantInt::get(low->getType(), 1);
    if (scalar_.isIntDivRem()) {
      Value* rest = builder_.CreateURem(low, safeDivisor(builder_, Instruction::URem, low, operand));
      Value* fits = builder_.CreateICmpULT(builder_.CreateAdd(rest, span()), operand);
      fits = builder_.CreateAnd(fits, doesNotWrap(moving_, inference_.isSigned));
      return inference_.isSigned ? builder_.CreateAnd(fits, builder_.CreateIsNotNeg(builder_.CreateOr(low, operand)))
                                 : fits;
    }
    Value* mask = scalar_.isShift() ? builder_.CreateSub(builder_.CreateShl(one, operand), one) : operand;
    Value* isLowMask = builder_.CreateIsNull(builder_.CreateAnd(mask, builder_.CreateAdd(mask, one)));
    Value* room = builder_.simplified(builder_.CreateAnd(builder_.CreateNot(low), mask));
    // A mask of all bits would let the lanes cross the sign.
    return builder_.CreateAnd(builder_.CreateAnd(isLowMask, builder_.CreateIsNotNeg(mask)),
                              builder_.CreateICmpUGE(room, span()));
  }

  Value* isAligned() {
    Value* bits = number(moving_);
    if (!isa<ConstantInt>(other())) bits = builder_.CreateOr(bits, number(other()));
    return builder_.CreateIsNull(
        builder_.simplified(builder_.CreateAnd(bits, NextPowerOf2(builder_.shapeOf(moving_).highest()) - 1)));
  }

  Value* hasOneOutcome() {
    const auto& compare = cast<ICmpInst>(scalar_);
    if (compare.isEquality())
      return builder_.CreateICmpUGT(builder_.CreateSub(number(other()), lowest(moving_)), span());
    Value* left = compare.getOperand(0);
    Value* right = compare.getOperand(1);
    Value* atLowest = builder_.CreateICmp(compare.getPredicate(), lowest(left), lowest(right));
    Value* atHighest = builder_.CreateICmp(compare.getPredicate(), highest(left), highest(right));
    Value* ordered =
        builder_.CreateAnd(doesNotWrap(left, inference_.isSigned), doesNotWrap(right, inference_.isSigned));
    return builder_.CreateAnd(ordered, builder_.CreateICmpEQ(atLowest, atHighest));
  }

  LaneBuilder& builder_;
  Instruction& scalar_;
  const Inference& inference_;
  Value* moving_;
};

/// Lane 0 may be idle, or its operands meaningless, so what the scalar code promised of its values may not hold.
Value* emitUnreliableBase(LaneBuilder& builder, Instruction& scalar) {
  const auto operand = [&](unsigned index) { return builder.baseOf(scalar.getOperand(index)); };
  if (isa<ZExtInst>(scalar) && scalar.hasNonNeg()) return builder.CreateSExt(operand(0), scalar.getType());
  if (const auto* bits = dyn_cast<PossiblyDisjointInst>(&scalar);
      bits != nullptr && bits->isDisjoint() && !scalar.getType()->isIntegerTy(1)) {
    return builder.CreateAdd(operand(0), operand(1));
  }
  if (scalar.isIntDivRem()) {
    const auto opcode = cast<BinaryOperator>(scalar).getOpcode();
    Value* dividend = builder.CreateFreeze(operand(0));
    return builder.CreateBinOp(opcode, dividend, safeDivisor(builder, opcode, dividend, operand(1)));
  }
  Instruction* base = cloneOnBases(builder, scalar);
  base->dropPoisonGeneratingAnnotations();
  if (isa<OverflowingBinaryOperator, TruncInst>(scalar)) base->setHasNoSignedWrap(scalar.hasNoSignedWrap());
  return base;
}

}  // namespace

Instruction* cloneOnBases(LaneBuilder& builder, Instruction& scalar) {
  Instruction* copy = scalar.clone();
  copy->setDebugLoc({});
  for (Use& use : copy->operands()) use.set(builder.baseOf(use));
  return builder.Insert(copy);
}

Lanes emitAffine(LaneBuilder& builder, Instruction& scalar) {
  if (builder.shapeOf(&scalar).isUniform() &&
      all_of(scalar.operands(), [&](const Use& use) { return builder.shapeOf(use).isUniform(); })) {
    return {builder.simplified(cloneOnBases(builder, scalar)), builder.getTrue()};
  }
  const Inference inference =
      inferShape(scalar, [&](const Value* value) -> const Shape& { return builder.shapeOf(value); });
  // Later guards may be poison once an earlier one has failed, which a select keeps out.
  Value* guard = builder.getTrue();
  for (Value* operand : scalar.operand_values()) guard = builder.CreateLogicalAnd(guard, builder.guardOf(operand));
  // An instruction that was moved out of its branch keeps promises that hold only in the lanes that use it.
  const bool isReliable = builder.allLanesActive() && LaneBuilder::isAllTrue(guard) &&
                          (!scalar.hasPoisonGeneratingFlags() || programUndefinedIfPoison(&scalar));
  guard = builder.CreateLogicalAnd(guard, GuardEmitter(builder, scalar, inference).emit());

  if (inference.rule == GuardRule::NotClamped || inference.rule == GuardRule::Selected) {
    return {builder.baseOf(scalar.getOperand(inference.operand)), guard};
  }
  return {builder.simplified(isReliable ? cloneOnBases(builder, scalar) : emitUnreliableBase(builder, scalar)), guard};
}

}  // namespace clscope::compiler
