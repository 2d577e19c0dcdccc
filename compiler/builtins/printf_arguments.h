// How the arguments of a printf call reach the host: a PrintfArgument and then its value, for each in turn, with no
// padding, and a last PrintfArgument whose kind is End.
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
