#include "compiler/vectorise/shape.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <algorithm>

#include "compiler/abi.h"
#include "compiler/calls.h"
#include "compiler/vectorise/arithmetic.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

using ShapeOf = function_ref<const Shape&(const Value*)>;

/// Infers the shape of an instruction whose operands are all affine, at least one of them with offsets.
class AffineRules {
 public:
  AffineRules(const Instruction& instruction, ShapeOf shapeOf) : instruction_(instruction), shapeOf_(shapeOf) {
    for (const Use& use : instruction.operands()) {
      if (shapeOf(use).offsets.empty()) continue;
      moving_ = use.getOperandNo();
      lanes_ = shapeOf(use).offsets.size();
      ++movingCount_;
    }
    Type* type = instruction.getType();
    bits_ = type->isPointerTy() ? 64 : type->getScalarSizeInBits();
  }

  Inference infer() const {
    if (!instruction_.getType()->isIntOrPtrTy() || bits_ > 64) return varying();
    switch (instruction_.getOpcode()) {
      case Instruction::Add: return sum(1);
      case Instruction::Sub: return sum(-1);
      case Instruction::Or: return cast<PossiblyDisjointInst>(instruction_).isDisjoint() ? sum(1) : bitwise();
      case Instruction::GetElementPtr: return address();
      case Instruction::Mul:
      case Instruction::Shl: return product();
      case Instruction::Trunc:
      case Instruction::PtrToInt:
      case Instruction::PtrToAddr:
      case Instruction::AddrSpaceCast:
      case Instruction::Freeze: return sameOffsets();
      case Instruction::IntToPtr: return operandBits() == 64 ? sameOffsets() : varying();
      case Instruction::SExt:
      case Instruction::ZExt: return extension();
      case Instruction::And:
      case Instruction::Xor: return bitwise();
      case Instruction::LShr:
      case Instruction::AShr: return rightShift();
      case Instruction::UDiv:
      case Instruction::SDiv:
      case Instruction::URem:
      case Instruction::SRem: return division();
      case Instruction::ICmp: return comparison();
      case Instruction::Select: return selection();
      case Instruction::Call: return minimumOrMaximum();
      default: return varying();
    }
  }

 private:
  static Inference varying() { return {Shape::varying()}; }

  const Shape& operandShape(unsigned index) const { return shapeOf_(instruction_.getOperand(index)); }
  const Shape& moving() const { return operandShape(moving_); }
  unsigned operandBits() const { return instruction_.getOperand(moving_)->getType()->getScalarSizeInBits(); }
  const ConstantInt* constantOther() const { return dyn_cast<ConstantInt>(instruction_.getOperand(1 - moving_)); }

  uint64_t offset(unsigned operand, size_t lane) const {
    const auto& offsets = operandShape(operand).offsets;
    return offsets.empty() ? 0 : offsets[lane];
  }

  Inference fromLanes(function_ref<uint64_t(size_t)> offsetOf, bool noSignedWrap) const {
    std::vector<int64_t> offsets(lanes_);
    for (size_t lane = 0; lane < lanes_; ++lane) {
      const uint64_t exact = offsetOf(lane) - offsetOf(0);
      offsets[lane] = SignExtend64(exact, bits_);
      noSignedWrap &= offsets[lane] == static_cast<int64_t>(exact);
    }
    Shape shape = Shape::withOffsets(std::move(offsets));
    shape.noSignedWrap = noSignedWrap || shape.offsets.empty();
    // The guards reason about the range of the lanes, which must be a small part of the type's.
    if (bits_ < 8 || shape.span() >= uint64_t{1} << (bits_ - 2)) return varying();
    return {std::move(shape)};
  }

  Inference guardedBy(GuardRule rule, Inference inference, bool isSigned = false) const {
    if (inference.shape.isVarying()) return inference;
    inference.shape.guarded = true;
    return {std::move(inference.shape), rule, moving_, isSigned};
  }

  Inference keeping(bool noSignedWrap) const {
    return fromLanes([&](size_t lane) { return offset(moving_, lane); }, noSignedWrap);
  }

  bool promisesNoWrap() const {
    const bool operandsDo = all_of(instruction_.operands(), [&](const Use& use) { return shapeOf_(use).noSignedWrap; });
    const bool canOverflow = isa<OverflowingBinaryOperator, TruncInst>(instruction_);
    return operandsDo && (!canOverflow || instruction_.hasNoSignedWrap());
  }

  Inference sameOffsets() const { return keeping(promisesNoWrap()); }

  Inference sum(int64_t sign) const {
    return fromLanes([&](size_t lane) { return offset(0, lane) + sign * offset(1, lane); }, promisesNoWrap());
  }

  Inference product() const {
    const ConstantInt* factor = movingCount_ == 1 ? constantOther() : nullptr;
    const bool shifts = instruction_.getOpcode() == Instruction::Shl;
    if (factor == nullptr || (shifts && (moving_ != 0 || factor->getZExtValue() >= bits_))) return varying();
    const uint64_t scale = shifts ? uint64_t{1} << factor->getZExtValue() : factor->getSExtValue();
    return fromLanes([&](size_t lane) { return offset(moving_, lane) * scale; }, promisesNoWrap());
  }

  Inference address() const {
    std::vector<uint64_t> bytes(lanes_);
    for (size_t lane = 0; lane < lanes_; ++lane) bytes[lane] = offset(0, lane);
    unsigned operand = 1;
    for (auto step = gep_type_begin(instruction_); step != gep_type_end(instruction_); ++step, ++operand) {
      const Shape& index = operandShape(operand);
      if (index.offsets.empty()) continue;
      if (!step.getOperand()->getType()->isIntegerTy(64) && !index.noSignedWrap) return varying();
      const uint64_t stride = step.getSequentialElementStride(instruction_.getDataLayout());
      for (size_t lane = 0; lane < lanes_; ++lane) bytes[lane] += offset(operand, lane) * stride;
    }
    return fromLanes([&](size_t lane) { return bytes[lane]; }, false);
  }

  Inference extension() const {
    const bool isSigned = isa<SExtInst>(instruction_) || instruction_.hasNonNeg();
    if (isSigned && moving().noSignedWrap) return keeping(true);
    return guardedBy(GuardRule::NoWrap, keeping(true), isSigned);
  }

  /// Applies a bit operation to the offsets alone, which is right when the base has none of their bits.
  Inference onAlignedBase(function_ref<uint64_t(uint64_t)> operation) const {
    if (moving().lowest() < 0) return varying();
    return guardedBy(GuardRule::Aligned,
                     fromLanes([&](size_t lane) { return operation(offset(moving_, lane)); }, true));
  }

  Inference bitwise() const {
    if (movingCount_ != 1) return varying();
    const unsigned opcode = instruction_.getOpcode();
    const ConstantInt* constant = constantOther();
    if (constant == nullptr) {
      if (opcode == Instruction::And) return guardedBy(GuardRule::OneQuotient, keeping(true));
      return onAlignedBase([](uint64_t bits) { return bits; });
    }
    const uint64_t other = constant->getZExtValue();
    if (opcode == Instruction::Xor && constant->isMinusOne()) {
      return fromLanes([&](size_t lane) { return -offset(moving_, lane); }, moving().noSignedWrap);
    }
    if (opcode == Instruction::Xor) return onAlignedBase([&](uint64_t bits) { return bits ^ other; });
    if (opcode == Instruction::Or) return onAlignedBase([&](uint64_t bits) { return bits | other; });
    if (isMask_64(other) && other >= moving().span()) return guardedBy(GuardRule::OneQuotient, keeping(true));
    return onAlignedBase([&](uint64_t bits) { return bits & other; });
  }

  Inference rightShift() const {
    const ConstantInt* count = movingCount_ == 1 && moving_ == 0 ? constantOther() : nullptr;
    if (count == nullptr || count->getZExtValue() >= bits_) return varying();
    const unsigned shift = count->getZExtValue();
    const uint64_t lowBits = maskTrailingOnes<uint64_t>(shift);
    if (none_of(moving().offsets, [&](int64_t offset) { return (offset & lowBits) != 0; })) {
      const auto shifted = fromLanes([&](size_t lane) { return moving().offsets[lane] >> shift; }, true);
      return guardedBy(GuardRule::NoWrap, shifted, instruction_.getOpcode() == Instruction::AShr);
    }
    if (moving().span() <= lowBits) return guardedBy(GuardRule::OneQuotient, {Shape::uniform()});
    return onAlignedBase([&](uint64_t bits) { return bits >> shift; });
  }

  Inference division() const {
    if (movingCount_ != 1 || moving_ != 0) return varying();
    const ConstantInt* divisor = constantOther();
    if (divisor != nullptr && divisor->getZExtValue() <= moving().span()) return varying();
    const unsigned opcode = instruction_.getOpcode();
    const bool isRemainder = opcode == Instruction::URem || opcode == Instruction::SRem;
    return guardedBy(GuardRule::OneQuotient, isRemainder ? keeping(true) : Inference{Shape::uniform()},
                     opcode == Instruction::SDiv || opcode == Instruction::SRem);
  }

  Inference comparison() const {
    const auto& compare = cast<ICmpInst>(instruction_);
    if (movingCount_ != 1 && operandShape(0).offsets != operandShape(1).offsets) return varying();
    if (movingCount_ != 1 && compare.isEquality()) return {Shape::uniform()};
    return guardedBy(GuardRule::OneOutcome, {Shape::uniform()}, compare.isSigned());
  }

  Inference selection() const {
    if (movingCount_ == 1) return guardedBy(GuardRule::Selected, keeping(moving().noSignedWrap));
    return {meet(operandShape(1), operandShape(2))};
  }

  Inference minimumOrMaximum() const {
    const auto* call = dyn_cast<MinMaxIntrinsic>(&instruction_);
    if (call == nullptr || movingCount_ != 1) return varying();
    return guardedBy(GuardRule::NotClamped, keeping(call->isSigned() || moving().noSignedWrap), call->isSigned());
  }

  const Instruction& instruction_;
  ShapeOf shapeOf_;
  unsigned moving_ = 0;  ///< The last operand with offsets.
  unsigned movingCount_ = 0;
  size_t lanes_ = 0;
  unsigned bits_;
};

bool isPure(const Instruction& instruction) {
  return !isa<AllocaInst>(instruction) && !calls(instruction, abi::kSharedInVector) &&
         !instruction.mayReadOrWriteMemory();
}

}  // namespace

Shape Shape::withOffsets(std::vector<int64_t> offsets) {
  if (all_of(offsets, [](int64_t offset) { return offset == 0; })) offsets.clear();
  return {.kind = Kind::Affine, .offsets = std::move(offsets)};
}

int64_t Shape::lowest() const { return offsets.empty() ? 0 : std::ranges::min(offsets); }

int64_t Shape::highest() const { return offsets.empty() ? 0 : std::ranges::max(offsets); }

Shape meet(const Shape& a, const Shape& b) {
  if (a.kind == Shape::Kind::Unknown) return b;
  if (b.kind == Shape::Kind::Unknown) return a;
  if (a.isVarying() || b.isVarying() || a.offsets != b.offsets) return Shape::varying();
  return {Shape::Kind::Affine, a.offsets, a.guarded || b.guarded, a.noSignedWrap && b.noSignedWrap};
}

Inference inferShape(const Instruction& instruction, ShapeOf shapeOf) {
  if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
    return {shapeOf(load->getPointerOperand()).isUniform() ? Shape::uniform() : Shape::varying()};
  }
  bool guarded = false;
  bool hasOffsets = false;
  for (const Value* operand : instruction.operand_values()) {
    const Shape& shape = shapeOf(operand);
    if (shape.isVarying()) return {Shape::varying()};
    guarded |= shape.guarded;
    hasOffsets |= !shape.offsets.empty();
  }
  if (!isPure(instruction)) return {Shape::varying()};
  Inference inference = hasOffsets ? AffineRules(instruction, shapeOf).infer() : Inference{Shape::uniform()};
  if (inference.shape.isAffine()) inference.shape.guarded |= guarded;
  // Only addresses and conditions gain from a guard.
  if (inference.shape.guarded && !(instruction.getType()->isIntOrPtrTy() && hasVectorForm(instruction)))
    return {Shape::varying()};
  return inference;
}

}  // namespace clscope::compiler
