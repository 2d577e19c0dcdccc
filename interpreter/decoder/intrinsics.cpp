// LLVM's intrinsics, with the results that its x86 code generator gives them. Those whose results depend on the
// host, such as llvm.sin, never get here: the front end replaces them with built-ins.
#include <llvm/ADT/APFloat.h>
#include <llvm/IR/Intrinsics.h>

#include <algorithm>
#include <cmath>

#include "interpreter/decoder/decoder.h"

namespace clscope::interpreter {
namespace {

namespace Id = llvm::Intrinsic;
using Opcode = llvm::Instruction;
using Exact = __int128;

Word clampSigned(Operands o, Exact value) { return o.wrap(std::clamp<Exact>(value, o.signedMin(), o.signedMax())); }
bool overflowsSigned(Operands o, Exact value) { return value < o.signedMin() || value > o.signedMax(); }

Word order(auto a, auto b, int resultWidth) { return a < b ? llvm::maskTrailingOnes<Word>(resultWidth) : Word{a > b}; }

/// The high half of a:b shifted left by `count`, which is at most the width.
Word funnel(Operands o, unsigned count) {
  return o.wrap(((static_cast<unsigned __int128>(o.a) << o.width()) | o.b) >> (o.width() - count));
}

Handler integerIntrinsic(Id::ID id) {
  switch (id) {
    case Id::smin: return compute<[](Operands o) { return o.signedA() < o.signedB() ? o.a : o.b; }>;
    case Id::smax: return compute<[](Operands o) { return o.signedA() > o.signedB() ? o.a : o.b; }>;
    case Id::umin: return compute<[](Operands o) { return std::min(o.a, o.b); }>;
    case Id::umax: return compute<[](Operands o) { return std::max(o.a, o.b); }>;
    case Id::abs: return compute<[](Operands o) { return o.signedA() < 0 ? o.wrap(-o.a) : o.a; }>;
    case Id::ctpop: return compute<[](Operands o) { return std::popcount(o.a); }>;
    case Id::ctlz: return compute<[](Operands o) { return std::countl_zero(o.a) - o.spareBits; }>;
    case Id::cttz: return compute<[](Operands o) { return std::min<unsigned>(std::countr_zero(o.a), o.width()); }>;
    case Id::bswap: return compute<[](Operands o) { return llvm::byteswap(o.a) >> o.spareBits; }>;
    case Id::bitreverse: return compute<[](Operands o) { return llvm::reverseBits(o.a) >> o.spareBits; }>;
    case Id::fshl: return compute<[](Operands o) { return funnel(o, o.c % o.width()); }>;
    case Id::fshr: return compute<[](Operands o) { return funnel(o, o.width() - (o.c % o.width())); }>;
    case Id::sadd_sat: return compute<[](Operands o) { return clampSigned(o, Exact{o.signedA()} + o.signedB()); }>;
    case Id::ssub_sat: return compute<[](Operands o) { return clampSigned(o, Exact{o.signedA()} - o.signedB()); }>;
    case Id::uadd_sat: return compute<[](Operands o) { return o.a + std::min(o.b, o.allOnes() - o.a); }>;
    case Id::usub_sat: return compute<[](Operands o) { return o.a - std::min(o.a, o.b); }>;
    case Id::ptrmask: return compute<[](Operands o) { return o.a & o.b; }>;
    default: return nullptr;
  }
}

struct Overflow {
  unsigned opcode = 0;
  Handler flag = nullptr;
};

Overflow overflowIntrinsic(Id::ID id) {
  switch (id) {
    case Id::sadd_with_overflow:
      return {Opcode::Add, compute<[](Operands o) { return overflowsSigned(o, Exact{o.signedA()} + o.signedB()); }>};
    case Id::ssub_with_overflow:
      return {Opcode::Sub, compute<[](Operands o) { return overflowsSigned(o, Exact{o.signedA()} - o.signedB()); }>};
    case Id::smul_with_overflow:
      return {Opcode::Mul, compute<[](Operands o) { return overflowsSigned(o, Exact{o.signedA()} * o.signedB()); }>};
    case Id::uadd_with_overflow: return {Opcode::Add, compute<[](Operands o) { return o.b > o.allOnes() - o.a; }>};
    case Id::usub_with_overflow: return {Opcode::Sub, compute<[](Operands o) { return o.b > o.a; }>};
    case Id::umul_with_overflow:
      return {Opcode::Mul, compute<[](Operands o) { return o.a != 0 && o.b > o.allOnes() / o.a; }>};
    default: return {};
  }
}

/// The lesser or greater of two numbers, where -0 is less than +0.
template <bool Least, bool PropagatesNan>
constexpr auto kExtreme = [](auto a, auto b) {
  if (std::isnan(a)) return PropagatesNan ? a : b;
  if (std::isnan(b)) return PropagatesNan ? b : a;
  return (a == b ? std::signbit(a) : a < b) == Least ? a : b;
};

template <typename Float>
bool hasClass(Operands o) {
  constexpr unsigned kBits = sizeof(Float) * 8;
  const auto& semantics = kBits == 16   ? llvm::APFloat::IEEEhalf()
                          : kBits == 32 ? llvm::APFloat::IEEEsingle()
                                        : llvm::APFloat::IEEEdouble();
  return (llvm::APFloat(semantics, llvm::APInt(kBits, o.a)).classify() & o.b) != 0;
}

template <typename Float>
Word exponentOf(Operands o) {
  int exponent = 0;
  std::frexp(asFloat<Float>(o.a), &exponent);
  return static_cast<uint32_t>(exponent);
}

/// The instruction's spareBits are those of an integer as wide as the type.
Handler floatIntrinsic(Id::ID id, const llvm::Type* type) {
  switch (id) {
    case Id::fma: return floatHandler<[](auto a, auto b, auto c) { return std::fma(a, b, c); }>(type);
    case Id::sqrt: return floatHandler<[](auto a) { return std::sqrt(a); }>(type);
    case Id::fabs: return compute<[](Operands o) { return o.a & o.signedMax(); }>;
    case Id::copysign: return compute<[](Operands o) { return (o.a & o.signedMax()) | (o.b & o.signedMin()); }>;
    case Id::floor: return floatHandler<[](auto a) { return std::floor(a); }>(type);
    case Id::ceil: return floatHandler<[](auto a) { return std::ceil(a); }>(type);
    case Id::trunc: return floatHandler<[](auto a) { return std::trunc(a); }>(type);
    case Id::round: return floatHandler<[](auto a) { return std::round(a); }>(type);
    case Id::rint:
    case Id::nearbyint:
    case Id::roundeven: return floatHandler<[](auto a) { return std::rint(a); }>(type);
    case Id::minnum: return floatHandler<[](auto a, auto b) { return std::isnan(a) || b < a ? b : a; }>(type);
    case Id::maxnum: return floatHandler<[](auto a, auto b) { return std::isnan(a) || b > a ? b : a; }>(type);
    case Id::minimum: return floatHandler<kExtreme<true, true>>(type);
    case Id::maximum: return floatHandler<kExtreme<false, true>>(type);
    case Id::minimumnum: return floatHandler<kExtreme<true, false>>(type);
    case Id::maximumnum: return floatHandler<kExtreme<false, false>>(type);
    case Id::is_fpclass: return forFloat(type, []<typename F>(F) -> Handler { return compute<hasClass<F>>; });
    default: return nullptr;
  }
}

Handler reductionStep(Id::ID id, const llvm::Type* type) {
  switch (id) {
    case Id::vector_reduce_add: return binaryHandler(Opcode::Add, type);
    case Id::vector_reduce_mul: return binaryHandler(Opcode::Mul, type);
    case Id::vector_reduce_and: return binaryHandler(Opcode::And, type);
    case Id::vector_reduce_or: return binaryHandler(Opcode::Or, type);
    case Id::vector_reduce_xor: return binaryHandler(Opcode::Xor, type);
    case Id::vector_reduce_fadd: return binaryHandler(Opcode::FAdd, type);
    case Id::vector_reduce_fmul: return binaryHandler(Opcode::FMul, type);
    case Id::vector_reduce_smin: return integerIntrinsic(Id::smin);
    case Id::vector_reduce_smax: return integerIntrinsic(Id::smax);
    case Id::vector_reduce_umin: return integerIntrinsic(Id::umin);
    case Id::vector_reduce_umax: return integerIntrinsic(Id::umax);
    case Id::vector_reduce_fmin: return floatIntrinsic(Id::minnum, type);
    case Id::vector_reduce_fmax: return floatIntrinsic(Id::maxnum, type);
    case Id::vector_reduce_fminimum: return floatIntrinsic(Id::minimum, type);
    case Id::vector_reduce_fmaximum: return floatIntrinsic(Id::maximum, type);
    default: return nullptr;
  }
}

/// For the intrinsics that return nothing.
Handler effectOf(Id::ID id) {
  switch (id) {
    case Id::memcpy:
    case Id::memcpy_inline:
    case Id::memmove: return kCopyBytes;
    case Id::memset:
    case Id::memset_inline:
      return perform<[](Operands o) { std::memset(addressIn<void>(o.a), static_cast<int>(o.b), o.c); }>;
    case Id::trap:
    case Id::debugtrap:
    case Id::ubsantrap: return stop<StopReason::Abandoned>;
    default: return nullptr;
  }
}

bool isHint(Id::ID id) {
  return llvm::is_contained({Id::lifetime_start, Id::lifetime_end, Id::assume, Id::experimental_noalias_scope_decl,
                             Id::prefetch, Id::donothing, Id::sideeffect, Id::fake_use, Id::var_annotation},
                            id);
}

bool returnsItsOperand(Id::ID id) {
  return llvm::is_contained({Id::expect, Id::expect_with_probability, Id::canonicalize, Id::arithmetic_fence,
                             Id::annotation, Id::ptr_annotation},
                            id);
}

/// The handler is null unless the intrinsic works on each lane by itself and has one result.
Instruction lanewise(const llvm::CallInst& call) {
  const Id::ID id = call.getIntrinsicID();
  const llvm::Type* type = call.getArgOperand(0)->getType();
  const uint32_t resultSpareBits = spareBitsOf(call.getType());
  const auto resultWidth = static_cast<int32_t>(kWordBits - resultSpareBits);
  if (id == Id::fptosi_sat || id == Id::fptoui_sat) {
    return {.run = floatToIntegerHandler(type, id == Id::fptosi_sat), .spareBits = resultSpareBits};
  }
  if (id == Id::scmp || id == Id::ucmp) {
    return {.run = id == Id::scmp ? compute<[](Operands o) { return order(o.signedA(), o.signedB(), o.immediate); }>
                                  : compute<[](Operands o) { return order(o.a, o.b, o.immediate); }>,
            .immediate = resultWidth,
            .spareBits = spareBitsOf(type)};
  }
  if (type->isFPOrFPVectorTy()) {
    return {.run = floatIntrinsic(id, type), .spareBits = kWordBits - type->getScalarSizeInBits()};
  }
  return {.run = integerIntrinsic(id), .spareBits = spareBitsOf(type)};
}

}  // namespace

Registers Decoder::decodeIntrinsic(const llvm::CallInst& call) {
  const Id::ID id = call.getIntrinsicID();
  if (isHint(id)) return {};
  if (returnsItsOperand(id)) return registersOf(call.getArgOperand(0));
  if (id == Id::is_constant) return {kZero};

  llvm::SmallVector<const llvm::Value*, 3> operands(call.args());
  if (const Handler effect = effectOf(id)) {
    Registers inputs;
    for (const llvm::Value* operand : operands) inputs.push_back(registerOf(operand));
    inputs.resize(3, kZero);
    if (call.arg_size() > 2) saveForTrial(operands[0], inputs[2]);
    emit({.run = effect, .a = inputs[0], .b = inputs[1], .c = inputs[2]});
    return {};
  }
  if (operands.empty()) unsupported(call);
  if (isWide(operands[0]->getType()) || isWide(call.getType())) return decodeWide(call);

  const llvm::Type* type = operands[0]->getType();
  if (const Handler step = reductionStep(id, type)) return decodeReduction(call, step);
  if (const Overflow overflow = overflowIntrinsic(id); overflow.flag != nullptr) {
    Registers results =
        emitLanes({.run = binaryHandler(overflow.opcode, type), .spareBits = spareBitsOf(type)}, operands);
    results.append(emitLanes({.run = overflow.flag, .spareBits = spareBitsOf(type)}, operands));
    return results;
  }
  if (id == Id::frexp) {
    constexpr auto kFraction = [](auto a) {
      int exponent = 0;
      return std::frexp(a, &exponent);
    };
    const Handler exponent = forFloat(type, []<typename F>(F) -> Handler { return compute<exponentOf<F>>; });
    Registers results = emitLanes({.run = floatHandler<kFraction>(type)}, operands);
    results.append(emitLanes({.run = exponent}, operands));
    return results;
  }
  const Instruction pattern = lanewise(call);
  if (pattern.run == nullptr) unsupported(call);
  return emitLanes(pattern, operands);
}

Registers Decoder::decodeReduction(const llvm::CallInst& call, Handler combine) {
  // A floating-point sum or product has its start value before the vector.
  Registers inputs;
  for (const llvm::Value* operand : call.args()) inputs.append(registersOf(operand));
  Register total = inputs.front();
  for (const Register next : llvm::drop_begin(inputs)) {
    total = emitValue({.run = combine, .a = total, .b = next, .spareBits = spareBitsOf(call.getType())});
  }
  return {total};
}

}  // namespace clscope::interpreter
