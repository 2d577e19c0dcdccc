// How the arguments of a printf call reach the host: a PrintfArgument and then its value, for each in turn, with no
// padding, and a last PrintfArgument whose kind is End.
//
// The first is the length of the format, and each ConstantPointer is followed by one that is its length as a string.
// The kernel counts those characters itself, where the checks see it, and the host reads no others.
#pragma once

#include <cstdint>

namespace clscope::compiler {

struct PrintfArgument {
  /// Only a pointer to constant memory can be a string.
  enum class Kind : uint8_t { End, Integer, Float, Pointer, ConstantPointer, Other };

  Kind kind;
  uint8_t laneBytes;
  uint8_t lanes;  ///< 0 for End and Other, which have no value.
};

}  // namespace clscope::compiler
