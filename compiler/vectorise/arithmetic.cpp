#include "compiler/vectorise/arithmetic.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

#include "compiler/prepare/division.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

/// No processor divides vectors of integers, but a double holds every quotient of 32-bit numbers exactly enough.
Value* divideAsDoubles(LaneBuilder& builder, unsigned opcode, Value* dividend, Value* divisor) {
  const bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  const bool isNarrow = dividend->getType()->getScalarSizeInBits() <= 16;
  Type* real = builder.widen(isNarrow ? builder.getFloatTy() : builder.getDoubleTy());
  const auto toReal = isSigned ? Instruction::SIToFP : Instruction::UIToFP;
  Value* ratio =
      builder.CreateFDiv(builder.CreateCast(toReal, dividend, real), builder.CreateCast(toReal, divisor, real));
  Value* quotient = builder.CreateFreeze(
      builder.CreateCast(isSigned ? Instruction::FPToSI : Instruction::FPToUI, ratio, dividend->getType()));
  if (opcode == Instruction::SDiv || opcode == Instruction::UDiv) return quotient;
  return builder.CreateSub(dividend, builder.CreateMul(quotient, divisor));
}

Value* divide(LaneBuilder& builder, BinaryOperator& scalar) {
  Value* dividend = builder.vectorOf(scalar.getOperand(0));
  Value* divisor = builder.vectorOf(scalar.getOperand(1));
  if (!isa<Constant>(divisor) && scalar.getType()->getScalarSizeInBits() <= 32) {
    return divideAsDoubles(builder, scalar.getOpcode(), dividend, divisor);
  }
  if (!isa<Constant>(divisor)) dividend = builder.CreateFreeze(dividend);
  return builder.CreateBinOp(scalar.getOpcode(), dividend, safeDivisor(builder, scalar.getOpcode(), dividend, divisor));
}

/// LLVM would convert one lane at a time.
Value* convertSaturating(LaneBuilder& builder, Value* real, Type* type, bool isSigned) {
  if (real->getType()->getScalarType()->isHalfTy())
    real = builder.CreateFPExt(real, builder.widen(builder.getFloatTy()));
  const unsigned bits = type->getScalarSizeInBits();
  const double end = std::ldexp(1.0, static_cast<int>(isSigned ? bits - 1 : bits));
  const auto limit = [&](double value) { return ConstantFP::get(real->getType(), value); };
  Constant* least = limit(isSigned ? -end : 0);
  // NaN fails the comparison, and so becomes the least value.
  Value* inRange = builder.CreateSelect(builder.CreateFCmpOGT(real, least), real, least);
  Value* result = isSigned ? builder.CreateFPToSI(inRange, type) : builder.CreateFPToUI(inRange, type);
  const APInt most = isSigned ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits);
  result = builder.CreateSelect(builder.CreateFCmpOGE(real, limit(end)), ConstantInt::get(type, most), result);
  if (!isSigned) return result;
  return builder.CreateSelect(builder.CreateFCmpORD(real, real), result, Constant::getNullValue(type));
}

Value* widenIntrinsic(LaneBuilder& builder, IntrinsicInst& scalar) {
  const Intrinsic::ID id = scalar.getIntrinsicID();
  Type* type = builder.widen(scalar.getType());
  if (id == Intrinsic::fptosi_sat || id == Intrinsic::fptoui_sat) {
    return convertSaturating(builder, builder.vectorOf(scalar.getArgOperand(0)), type, id == Intrinsic::fptosi_sat);
  }
  SmallVector<Value*> arguments;
  for (const Use& argument : scalar.args()) {
    const bool staysScalar = isVectorIntrinsicWithScalarOpAtArg(id, argument.getOperandNo(), nullptr);
    arguments.push_back(staysScalar ? builder.baseOf(argument) : builder.vectorOf(argument));
  }
  return builder.CreateIntrinsic(type, id, arguments);
}

}  // namespace

bool hasVectorForm(const Instruction& scalar) {
  if (const auto* call = dyn_cast<IntrinsicInst>(&scalar)) {
    return isa<WithOverflowInst>(call) ||
           (isTriviallyVectorizable(call->getIntrinsicID()) && call->getIntrinsicID() != Intrinsic::powi);
  }
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, GetElementPtrInst, FreezeInst,
             ExtractValueInst>(scalar);
}

Value* widenArithmetic(LaneBuilder& builder, Instruction& scalar) {
  if (scalar.isIntDivRem()) return divide(builder, cast<BinaryOperator>(scalar));
  if (auto* call = dyn_cast<IntrinsicInst>(&scalar)) return widenIntrinsic(builder, *call);

  SmallVector<Value*> operands;
  for (const Use& use : scalar.operands()) {
    const bool mayStayScalar = isa<GetElementPtrInst>(scalar) || (isa<SelectInst>(scalar) && use.getOperandNo() == 0);
    const bool staysScalar = mayStayScalar && builder.shapeOf(use).isUniform();
    operands.push_back(staysScalar ? builder.baseOf(use) : builder.vectorOf(use));
  }
  Instruction* wide = scalar.clone();
  wide->dropUnknownNonDebugMetadata();
  wide->setDebugLoc({});
  for (const auto [index, operand] : enumerate(operands)) wide->setOperand(index, operand);
  // Every operand is scalar where the analysis was more careful than it had to be.
  if (none_of(operands, [](const Value* operand) { return operand->getType()->isVectorTy(); }) &&
      !isa<ExtractValueInst>(scalar)) {
    return builder.splat(builder.Insert(wide));
  }
  wide->mutateType(builder.widen(scalar.getType()));
  return builder.simplified(builder.Insert(wide));
}

}  // namespace clscope::compiler
