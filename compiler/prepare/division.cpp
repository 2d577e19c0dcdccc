#include "compiler/prepare/division.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace clscope::compiler {

using namespace llvm;

Value* safeDivisor(IRBuilderBase& builder, unsigned opcode, Value* dividend, Value* divisor) {
  const APInt* constant = nullptr;
  if (PatternMatch::match(divisor, PatternMatch::m_APInt(constant)) && constant->isStrictlyPositive()) return divisor;

  Type* type = divisor->getType();
  // An unwritten divisor must be the same value in the test as in the division.
  divisor = builder.CreateFreeze(divisor);
  Value* traps = builder.CreateIsNull(divisor);
  if (opcode == Instruction::SDiv || opcode == Instruction::SRem) {
    Value* least = ConstantInt::get(type, APInt::getSignedMinValue(type->getScalarSizeInBits()));
    Value* overflows = builder.CreateLogicalAnd(builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type)),
                                                builder.CreateICmpEQ(dividend, least));
    traps = builder.CreateOr(traps, overflows);
  }
  return builder.CreateSelect(traps, ConstantInt::get(type, 1), divisor);
}

void makeDivisionsSafe(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    if (!instruction.isIntDivRem()) continue;
    IRBuilder<> builder(&instruction);
    instruction.setOperand(
        1, safeDivisor(builder, instruction.getOpcode(), instruction.getOperand(0), instruction.getOperand(1)));
  }
}

}  // namespace clscope::compiler
