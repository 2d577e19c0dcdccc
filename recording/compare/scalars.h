#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "recording/compare/layout.h"

namespace clscope::recording {

struct Distance {
  long double error = 0;         ///< Infinite where just one side is a NaN.
  std::optional<uint64_t> ulps;  ///< Between finite floating-point numbers.
};

/// Of the field in two elements. Nothing if they agree: any NaN agrees with any other, and numbers that lie up to
/// `ulps` apart agree unless that is 0, which asks for the same bits.
std::optional<Distance> distanceOf(const Field& field, const char* first, const char* second, uint64_t ulps);

/// With the fewest digits that tell it from its neighbours.
std::string formatField(const Field& field, const char* element);

}  // namespace clscope::recording
