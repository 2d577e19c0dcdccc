// Integers that are wider than a register: `long long`, `_BitInt`, and those that Clang makes to look for an overflow.
#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/APSInt.h>
#include <llvm/IR/Intrinsics.h>

#include "interpreter/decoder/decoder.h"

namespace clscope::interpreter {
namespace {

namespace Id = llvm::Intrinsic;
using llvm::APInt;
using Opcode = llvm::Instruction;

/// One lane of each operand. A floating-point number is its bits.
using Inputs = llvm::ArrayRef<APInt>;
using Operation = std::function<APInt(Inputs)>;
using Method = APInt (APInt::*)(const APInt&) const;
using Overflowing = APInt (APInt::*)(const APInt&, bool&) const;

Operation calling(Method method) {
  return [method](Inputs in) { return (in[0].*method)(in[1]); };
}

Operation dividing(Method method) {
  return [method](Inputs in) { return (in[0].*method)(in[1].isZero() ? APInt(in[1].getBitWidth(), 1) : in[1]); };
}

Operation counting(unsigned (APInt::*count)() const) {
  return [count](Inputs in) { return APInt(in[0].getBitWidth(), (in[0].*count)()); };
}

Operation overflowOf(Overflowing method) {
  return [method](Inputs in) {
    bool overflows = false;
    std::ignore = (in[0].*method)(in[1], overflows);
    return APInt(1, static_cast<Word>(overflows));
  };
}

Operation binaryOperation(unsigned opcode) {
  switch (opcode) {
    case Opcode::Add: return [](Inputs in) { return in[0] + in[1]; };
    case Opcode::Sub: return [](Inputs in) { return in[0] - in[1]; };
    case Opcode::Mul: return [](Inputs in) { return in[0] * in[1]; };
    case Opcode::UDiv: return dividing(&APInt::udiv);
    case Opcode::SDiv: return dividing(&APInt::sdiv);
    case Opcode::URem: return dividing(&APInt::urem);
    case Opcode::SRem: return dividing(&APInt::srem);
    case Opcode::Shl: return calling(&APInt::shl);
    case Opcode::LShr: return calling(&APInt::lshr);
    case Opcode::AShr: return calling(&APInt::ashr);
    case Opcode::And: return [](Inputs in) { return in[0] & in[1]; };
    case Opcode::Or: return [](Inputs in) { return in[0] | in[1]; };
    default: return [](Inputs in) { return in[0] ^ in[1]; };
  }
}

Operation toFloat(const llvm::Instruction& conversion, bool isSigned) {
  return [&format = conversion.getType()->getScalarType()->getFltSemantics(), isSigned](Inputs in) {
    llvm::APFloat result(format);
    result.convertFromAPInt(in[0], isSigned, llvm::RoundingMode::NearestTiesToEven);
    return result.bitcastToAPInt();
  };
}

/// Saturates, and gives 0 for a NaN.
Operation toInteger(const llvm::Instruction& conversion, bool isSigned) {
  return [&format = conversion.getOperand(0)->getType()->getScalarType()->getFltSemantics(),
          width = conversion.getType()->getScalarSizeInBits(), isSigned](Inputs in) -> APInt {
    llvm::APSInt result(width, !isSigned);
    bool isExact = false;
    llvm::APFloat(format, in[0]).convertToInteger(result, llvm::RoundingMode::TowardZero, &isExact);
    return result;
  };
}

/// One operation for each of the intrinsic's results.
std::vector<Operation> intrinsicOperations(const llvm::CallInst& call) {
  switch (call.getIntrinsicID()) {
    case Id::smin: return {[](Inputs in) { return llvm::APIntOps::smin(in[0], in[1]); }};
    case Id::smax: return {[](Inputs in) { return llvm::APIntOps::smax(in[0], in[1]); }};
    case Id::umin: return {[](Inputs in) { return llvm::APIntOps::umin(in[0], in[1]); }};
    case Id::umax: return {[](Inputs in) { return llvm::APIntOps::umax(in[0], in[1]); }};
    case Id::abs: return {[](Inputs in) { return in[0].abs(); }};
    case Id::bswap: return {[](Inputs in) { return in[0].byteSwap(); }};
    case Id::bitreverse: return {[](Inputs in) { return in[0].reverseBits(); }};
    case Id::fshl: return {[](Inputs in) { return llvm::APIntOps::fshl(in[0], in[1], in[2]); }};
    case Id::fshr: return {[](Inputs in) { return llvm::APIntOps::fshr(in[0], in[1], in[2]); }};
    case Id::ctpop: return {counting(&APInt::popcount)};
    case Id::ctlz: return {counting(&APInt::countl_zero)};
    case Id::cttz: return {counting(&APInt::countr_zero)};
    case Id::sadd_sat: return {calling(&APInt::sadd_sat)};
    case Id::ssub_sat: return {calling(&APInt::ssub_sat)};
    case Id::uadd_sat: return {calling(&APInt::uadd_sat)};
    case Id::usub_sat: return {calling(&APInt::usub_sat)};
    case Id::sadd_with_overflow: return {binaryOperation(Opcode::Add), overflowOf(&APInt::sadd_ov)};
    case Id::uadd_with_overflow: return {binaryOperation(Opcode::Add), overflowOf(&APInt::uadd_ov)};
    case Id::ssub_with_overflow: return {binaryOperation(Opcode::Sub), overflowOf(&APInt::ssub_ov)};
    case Id::usub_with_overflow: return {binaryOperation(Opcode::Sub), overflowOf(&APInt::usub_ov)};
    case Id::smul_with_overflow: return {binaryOperation(Opcode::Mul), overflowOf(&APInt::smul_ov)};
    case Id::umul_with_overflow: return {binaryOperation(Opcode::Mul), overflowOf(&APInt::umul_ov)};
    case Id::fptosi_sat: return {toInteger(call, true)};
    case Id::fptoui_sat: return {toInteger(call, false)};
    default: unsupported(call);
  }
}

std::vector<Operation> operationsOf(const llvm::Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) return intrinsicOperations(*call);
  if (const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(&instruction)) {
    return {[predicate = comparison->getPredicate()](Inputs in) {
      return APInt(1, static_cast<Word>(llvm::ICmpInst::compare(in[0], in[1], predicate)));
    }};
  }
  if (instruction.isBinaryOp()) return {binaryOperation(instruction.getOpcode())};
  if (!instruction.getType()->isFPOrFPVectorTy()) unsupported(instruction);
  return {toFloat(instruction, instruction.getOpcode() == Opcode::SIToFP)};
}

struct Lane {
  Registers registers;
  unsigned width;
};

WideStep stepOf(Operation operation, std::vector<Lane> operands, Registers results) {
  return [operation = std::move(operation), operands = std::move(operands),
          results = std::move(results)](Word* registers) {
    llvm::SmallVector<APInt, 3> inputs;
    for (const Lane& operand : operands) {
      llvm::SmallVector<Word> words;
      for (const Register each : operand.registers) words.push_back(registers[each]);
      inputs.emplace_back(operand.width, words);
    }
    const APInt result = operation(inputs);
    for (size_t word = 0; word < results.size(); ++word) registers[results[word]] = result.getRawData()[word];
  };
}

const Instruction* runWideStep(const Instruction* at, Word* registers) {
  (*addressIn<const WideStep>(registers[at->a]))(registers);
  CLSCOPE_CONTINUE_AT(at + 1);
}

}  // namespace

Registers Decoder::decodeWide(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const auto laneOf = [&](const llvm::Value* operand, size_t lane) {
    const unsigned width = operand->getType()->getScalarSizeInBits();
    const size_t words = APInt::getNumWords(width);
    const Registers all = registersOf(operand);
    // A flag serves every lane.
    return Lane{Registers(llvm::ArrayRef(all).slice(lane * words % all.size(), words)), width};
  };
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(instruction.getOperand(0)->getType());
  llvm::Type* type = instruction.getType();
  Registers results;
  for (const auto [index, operation] : llvm::enumerate(operationsOf(instruction))) {
    const llvm::Type* resultType = type->isStructTy() ? type->getStructElementType(index) : type;
    for (size_t lane = 0; lane < (vector != nullptr ? vector->getNumElements() : 1); ++lane) {
      std::vector<Lane> operands;
      for (const llvm::Value* operand : call != nullptr ? call->args() : instruction.operands()) {
        operands.push_back(laneOf(operand, lane));
      }
      const Registers result = newRegisters(APInt::getNumWords(resultType->getScalarSizeInBits()));
      const WideStep& step = code_.wideSteps.emplace_back(stepOf(operation, std::move(operands), result));
      emit({.run = runWideStep, .a = constant(wordOf(&step))});
      results.append(result);
    }
  }
  return results;
}

Register Decoder::emitWideEquality(const llvm::Value* a, const llvm::Value* b) {
  const Registers first = registersOf(a);
  const Registers second = registersOf(b);
  Register isEqual = constant(1);
  for (size_t word = 0; word < first.size(); ++word) {
    isEqual = emitValue({.run = compute<[](Operands o) { return o.a == o.b && o.c != 0; }>,
                         .a = first[word],
                         .b = second[word],
                         .c = isEqual});
  }
  return isEqual;
}

}  // namespace clscope::interpreter
