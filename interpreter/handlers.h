// The handlers that the decoder puts into instructions. Most are templates over the operation itself.
#pragma once

#include <bit>
#include <cstring>
#include <type_traits>

#include "interpreter/bytecode.h"

#define CLSCOPE_CONTINUE_AT(next)     \
  const Instruction* target = (next); \
  [[clang::musttail]] return target->run(target, registers)

namespace clscope::interpreter {

/// What an operation sees. The loads of the operands that it does not use are optimised away.
struct Operands {
  Word a;
  Word b;
  Word c;
  int32_t immediate;
  uint32_t spareBits;

  unsigned width() const { return kWordBits - spareBits; }
  Word allOnes() const { return ~Word{0} >> spareBits; }
  Word wrap(Word value) const { return value & allOnes(); }
  int64_t extend(Word value) const { return static_cast<int64_t>(value << spareBits) >> spareBits; }
  int64_t signedA() const { return extend(a); }
  int64_t signedB() const { return extend(b); }
  int64_t signedMax() const { return static_cast<int64_t>(allOnes() >> 1); }
  int64_t signedMin() const { return -signedMax() - 1; }
};

inline Operands operandsOf(const Instruction& at, const Word* registers) {
  return {registers[at.a], registers[at.b], registers[at.c], at.immediate, at.spareBits};
}

template <typename Float>
using BitsOf = std::conditional_t<sizeof(Float) == 2, uint16_t, std::conditional_t<sizeof(Float) == 4, uint32_t, Word>>;

/// Halves are computed as doubles, which are wide enough for the result to be rounded only once in effect.
template <typename Float>
auto asFloat(Word bits) {
  using Computed = std::conditional_t<sizeof(Float) == 2, double, Float>;
  return static_cast<Computed>(std::bit_cast<Float>(static_cast<BitsOf<Float>>(bits)));
}

template <typename Float>
Word floatBits(auto value) {
  return std::bit_cast<BitsOf<Float>>(static_cast<Float>(value));
}

template <auto Operation>
const Instruction* compute(const Instruction* at, Word* registers) {
  registers[at->result] = static_cast<Word>(Operation(operandsOf(*at, registers)));
  CLSCOPE_CONTINUE_AT(at + 1);
}

template <auto Operation>
const Instruction* perform(const Instruction* at, Word* registers) {
  Operation(operandsOf(*at, registers));
  CLSCOPE_CONTINUE_AT(at + 1);
}

template <auto Condition>
const Instruction* jumpIf(const Instruction* at, Word* registers) {
  if (Condition(operandsOf(*at, registers))) {
    CLSCOPE_CONTINUE_AT(at + at->immediate);
  }
  CLSCOPE_CONTINUE_AT(at + 1);
}

template <StopReason Reason>
const Instruction* stop(const Instruction* at, Word* registers) {
  registers[kStopReason] = static_cast<Word>(Reason);
  return at;
}

inline constexpr Handler kMove = compute<[](Operands o) { return o.a; }>;
inline constexpr Handler kTruncate = compute<[](Operands o) { return o.wrap(o.a); }>;
inline constexpr Handler kAdd = compute<[](Operands o) { return o.wrap(o.a + o.b); }>;
inline constexpr Handler kSelect = compute<[](Operands o) { return o.a != 0 ? o.b : o.c; }>;
inline constexpr Handler kCopyBytes =
    perform<[](Operands o) { std::memmove(addressIn<void>(o.a), addressIn<void>(o.b), o.c); }>;

}  // namespace clscope::interpreter
