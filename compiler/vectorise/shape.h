#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <vector>

namespace llvm {
class Instruction;
class Value;
}  // namespace llvm

namespace clscope::compiler {

/// How a value differs between the lanes of a vector.
struct Shape {
  enum class Kind : uint8_t {
    Unknown,  ///< Not analysed yet.
    Affine,   ///< Lane 0's value, the base, plus a constant for each lane.
    Varying,
  };

  Kind kind = Kind::Unknown;
  /// Empty when all are zero; else the first is. For a pointer, in bytes.
  std::vector<int64_t> offsets;
  /// The offsets hold only where a scalar test, the guard, passes at run time. So `clamp(x + 1, 0, n)`, `i % width`
  /// and `i < n` stay affine, and only the vectors at an edge pay for the general case.
  bool guarded = false;
  /// Base plus offset never overflows as a signed number.
  bool noSignedWrap = true;

  static Shape uniform() { return {.kind = Kind::Affine}; }
  static Shape varying() { return {.kind = Kind::Varying}; }
  static Shape withOffsets(std::vector<int64_t> offsets);

  bool isAffine() const { return kind == Kind::Affine; }
  bool isVarying() const { return kind == Kind::Varying; }
  bool isLikelyUniform() const { return isAffine() && offsets.empty(); }
  bool isUniform() const { return isLikelyUniform() && !guarded; }

  int64_t lowest() const;
  int64_t highest() const;
  uint64_t span() const { return static_cast<uint64_t>(highest()) - static_cast<uint64_t>(lowest()); }

  bool operator==(const Shape&) const = default;
};

/// The most that is true of a value that may have either shape.
Shape meet(const Shape& a, const Shape& b);

/// What an instruction's guard must test, beyond its operands' guards. "It" is the operand that has offsets.
enum class GuardRule : uint8_t {
  None,
  NoWrap,       ///< It does not wrap between its lowest lane and its highest.
  NotClamped,   ///< It wins the minimum or maximum in every lane.
  OneQuotient,  ///< Its lanes lie between two multiples of the divisor, shift or mask.
  Aligned,      ///< Its base has no bit in common with its offsets, nor has a variable other operand.
  OneOutcome,   ///< The comparison comes out the same in every lane.
  Selected,     ///< The select picks it.
};

struct Inference {
  Shape shape;
  GuardRule rule = GuardRule::None;
  unsigned operand = 0;  ///< The one that the rule speaks of.
  bool isSigned = false;
};

/// The shape of anything but a phi, from its operands' shapes, none of which may be unknown.
Inference inferShape(const llvm::Instruction& instruction,
                     llvm::function_ref<const Shape&(const llvm::Value*)> shapeOf);

}  // namespace clscope::compiler
