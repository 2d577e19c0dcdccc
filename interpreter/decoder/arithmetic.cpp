// Operators, comparisons and casts. None of them traps: what LLVM leaves undefined gives some value.
#include <cmath>

#include "interpreter/decoder/decoder.h"

namespace clscope::interpreter {
namespace {

using Opcode = llvm::Instruction;
using Predicate = llvm::CmpInst::Predicate;

constexpr Handler kSignExtend = compute<[](Operands o) { return o.signedA() & o.b; }>;
constexpr Handler kSignWord = compute<[](Operands o) { return o.signedA() < 0 ? o.b : 0; }>;

Word signedQuotient(Operands o) {
  if (o.signedB() == -1) return o.wrap(-o.a);
  return o.b == 0 ? o.a : o.wrap(o.signedA() / o.signedB());
}

Word signedRemainder(Operands o) { return o.b == 0 || o.signedB() == -1 ? 0 : o.wrap(o.signedA() % o.signedB()); }

template <auto Condition>
constexpr Comparison kComparison{compute<Condition>, jumpIf<Condition>};

/// A floating-point predicate is a set of bits, one for each outcome that satisfies it.
template <typename Float>
bool compareFloats(Operands o) {
  const auto a = asFloat<Float>(o.a);
  const auto b = asFloat<Float>(o.b);
  const int outcome = (a == b ? Predicate::FCMP_OEQ : 0) | (a > b ? Predicate::FCMP_OGT : 0) |
                      (a < b ? Predicate::FCMP_OLT : 0) | (std::isunordered(a, b) ? Predicate::FCMP_UNO : 0);
  return (o.immediate & outcome) != 0;
}

template <typename Float>
Word floatToSigned(Operands o) {
  const double value = asFloat<Float>(o.a);
  const double limit = -static_cast<double>(o.signedMin());
  if (std::isnan(value)) return 0;
  if (value >= limit) return o.signedMax();
  return o.wrap(value <= -limit ? o.signedMin() : static_cast<int64_t>(value));
}

template <typename Float>
Word floatToUnsigned(Operands o) {
  const double value = asFloat<Float>(o.a);
  if (std::isnan(value) || value <= 0) return 0;
  return value >= static_cast<double>(o.allOnes()) ? o.allOnes() : static_cast<Word>(value);
}

/// Going through a double rounds a half only once: any integer that a double rounds is beyond a half's range.
template <typename Float>
Word integerToFloat(auto value) {
  return floatBits<Float>(static_cast<decltype(asFloat<Float>(0))>(value));
}

Handler floatConversion(const llvm::CastInst& cast) {
  return forFloat(cast.getDestTy(), [&]<typename To>(To) -> Handler {
    if (cast.getOpcode() == Opcode::SIToFP) return compute<[](Operands o) { return integerToFloat<To>(o.signedA()); }>;
    if (cast.getOpcode() == Opcode::UIToFP) return compute<[](Operands o) { return integerToFloat<To>(o.a); }>;
    return forFloat(cast.getSrcTy(), []<typename From>(From) -> Handler {
      return compute<[](Operands o) { return floatBits<To>(asFloat<From>(o.a)); }>;
    });
  });
}

}  // namespace

Handler binaryHandler(unsigned opcode, const llvm::Type* type) {
  switch (opcode) {
    case Opcode::Add: return kAdd;
    case Opcode::Sub: return compute<[](Operands o) { return o.wrap(o.a - o.b); }>;
    case Opcode::Mul: return compute<[](Operands o) { return o.wrap(o.a * o.b); }>;
    case Opcode::UDiv: return compute<[](Operands o) { return o.b == 0 ? o.a : o.a / o.b; }>;
    case Opcode::URem: return compute<[](Operands o) { return o.b == 0 ? 0 : o.a % o.b; }>;
    case Opcode::SDiv: return compute<signedQuotient>;
    case Opcode::SRem: return compute<signedRemainder>;
    case Opcode::Shl: return compute<[](Operands o) { return o.wrap(o.a << (o.b % kWordBits)); }>;
    case Opcode::LShr: return compute<[](Operands o) { return o.a >> (o.b % kWordBits); }>;
    case Opcode::AShr: return compute<[](Operands o) { return o.wrap(o.signedA() >> (o.b % kWordBits)); }>;
    case Opcode::And: return compute<[](Operands o) { return o.a & o.b; }>;
    case Opcode::Or: return compute<[](Operands o) { return o.a | o.b; }>;
    case Opcode::Xor: return compute<[](Operands o) { return o.a ^ o.b; }>;
    case Opcode::FAdd: return floatHandler<[](auto a, auto b) { return a + b; }>(type);
    case Opcode::FSub: return floatHandler<[](auto a, auto b) { return a - b; }>(type);
    case Opcode::FMul: return floatHandler<[](auto a, auto b) { return a * b; }>(type);
    case Opcode::FDiv: return floatHandler<[](auto a, auto b) { return a / b; }>(type);
    default: return floatHandler<[](auto a, auto b) { return std::fmod(a, b); }>(type);
  }
}

Handler floatToIntegerHandler(const llvm::Type* from, bool isSigned) {
  return forFloat(from, [&]<typename Float>(Float) -> Handler {
    return isSigned ? compute<floatToSigned<Float>> : compute<floatToUnsigned<Float>>;
  });
}

Comparison integerComparison(Predicate predicate) {
  switch (predicate) {
    case Predicate::ICMP_EQ: return kComparison<[](Operands o) { return o.a == o.b; }>;
    case Predicate::ICMP_NE: return kComparison<[](Operands o) { return o.a != o.b; }>;
    case Predicate::ICMP_ULT: return kComparison<[](Operands o) { return o.a < o.b; }>;
    case Predicate::ICMP_ULE: return kComparison<[](Operands o) { return o.a <= o.b; }>;
    case Predicate::ICMP_UGT: return kComparison<[](Operands o) { return o.a > o.b; }>;
    case Predicate::ICMP_UGE: return kComparison<[](Operands o) { return o.a >= o.b; }>;
    case Predicate::ICMP_SLT: return kComparison<[](Operands o) { return o.signedA() < o.signedB(); }>;
    case Predicate::ICMP_SLE: return kComparison<[](Operands o) { return o.signedA() <= o.signedB(); }>;
    case Predicate::ICMP_SGT: return kComparison<[](Operands o) { return o.signedA() > o.signedB(); }>;
    default: return kComparison<[](Operands o) { return o.signedA() >= o.signedB(); }>;
  }
}

Registers Decoder::decodeOperation(const llvm::Instruction& instruction) {
  const llvm::Type* type = instruction.getType();
  if (instruction.isBinaryOp()) {
    if (isWide(type)) return decodeWide(instruction);
    return emitLanes({.run = binaryHandler(instruction.getOpcode(), type), .spareBits = spareBitsOf(type)},
                     {instruction.getOperand(0), instruction.getOperand(1)});
  }
  if (instruction.isCast()) return decodeCast(llvm::cast<llvm::CastInst>(instruction));
  switch (instruction.getOpcode()) {
    case Opcode::FNeg:
      return emitLanes(
          {.run = binaryHandler(Opcode::Xor, type), .b = constant(Word{1} << (type->getScalarSizeInBits() - 1))},
          {instruction.getOperand(0)});
    case Opcode::ICmp:
    case Opcode::FCmp: return decodeComparison(llvm::cast<llvm::CmpInst>(instruction));
    case Opcode::Select:
      return emitLanes({.run = kSelect},
                       {instruction.getOperand(0), instruction.getOperand(1), instruction.getOperand(2)});
    case Opcode::Freeze: return registersOf(instruction.getOperand(0));
    case Opcode::ExtractElement:
    case Opcode::InsertElement: return decodeElementAccess(instruction);
    case Opcode::ShuffleVector: return decodeShuffle(llvm::cast<llvm::ShuffleVectorInst>(instruction));
    case Opcode::ExtractValue:
      return decodeMemberAccess(instruction, llvm::cast<llvm::ExtractValueInst>(instruction).getIndices());
    case Opcode::InsertValue:
      return decodeMemberAccess(instruction, llvm::cast<llvm::InsertValueInst>(instruction).getIndices());
    default: unsupported(instruction);
  }
}

Registers Decoder::decodeComparison(const llvm::CmpInst& comparison) {
  const llvm::Type* type = comparison.getOperand(0)->getType();
  if (isWide(type)) return decodeWide(comparison);
  const Handler handler =
      comparison.isIntPredicate()
          ? integerComparison(comparison.getPredicate()).compute
          : forFloat(type, []<typename Float>(Float) -> Handler { return compute<compareFloats<Float>>; });
  return emitLanes(
      {.run = handler, .immediate = static_cast<int32_t>(comparison.getPredicate()), .spareBits = spareBitsOf(type)},
      {comparison.getOperand(0), comparison.getOperand(1)});
}

Registers Decoder::decodeCast(const llvm::CastInst& cast) {
  llvm::Type* from = cast.getSrcTy();
  llvm::Type* to = cast.getDestTy();
  const llvm::Value* source = cast.getOperand(0);
  if (cast.getOpcode() == Opcode::BitCast) return repack(registersOf(source), partsOf(from), partsOf(to));
  if (!from->isFPOrFPVectorTy() && !to->isFPOrFPVectorTy()) return resizeIntegers(cast);
  if (isWide(from) || isWide(to)) return decodeWide(cast);
  if (to->isFPOrFPVectorTy())
    return emitLanes({.run = floatConversion(cast), .spareBits = spareBitsOf(from)}, {source});
  return emitLanes(
      {.run = floatToIntegerHandler(from, cast.getOpcode() == Opcode::FPToSI), .spareBits = spareBitsOf(to)}, {source});
}

Registers Decoder::resizeIntegers(const llvm::CastInst& cast) {
  const Parts from = partsOf(cast.getSrcTy()->getScalarType());
  const Parts to = partsOf(cast.getDestTy()->getScalarType());
  const Registers source = registersOf(cast.getOperand(0));
  const bool isSigned = cast.getOpcode() == Opcode::SExt;
  Registers results;
  for (size_t lane = 0; lane < source.size(); lane += from.size()) {
    for (size_t word = 0; word < to.size(); ++word) {
      const size_t nearest = std::min(word, from.size() - 1);
      const Register input = source[lane + nearest];
      if (isSigned && (word > nearest || to[word].bits > from[word].bits)) {
        results.push_back(emitValue({.run = word > nearest ? kSignWord : kSignExtend,
                                     .a = input,
                                     .b = constant(llvm::maskTrailingOnes<Word>(to[word].bits)),
                                     .spareBits = kWordBits - from[nearest].bits}));
      } else if (word > nearest) {
        results.push_back(kZero);
      } else if (to[word].bits < from[word].bits) {
        results.push_back(emitValue({.run = kTruncate, .a = input, .spareBits = kWordBits - to[word].bits}));
      } else {
        results.push_back(input);
      }
    }
  }
  return results;
}

}  // namespace clscope::interpreter
