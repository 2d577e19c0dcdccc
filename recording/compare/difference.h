// How a difference between two runs is put into words.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "recording/model.h"

namespace clscope::recording {

struct Difference {
  std::string summary;
  std::vector<std::string> details;
};

/// How two runs are compared, and what each is called.
struct Terms {
  std::string_view first;
  std::string_view second;
  uint64_t ulps = 0;

  /// "SUBJECT is ONE in A and OTHER in B".
  std::string contrast(std::string_view subject, std::string_view one, std::string_view other) const;
};

/// Empty if both finished, neither did, or both failed with one code.
std::vector<Difference> compareOutcomes(const std::optional<Result>& one, const std::optional<Result>& other,
                                        const Terms& terms);

/// "launch 3, kernel 'sum'".
std::string launchTitle(const Launch& launch);
/// Printable lines that start with `lead` and the first difference, and end with where the launch came from.
std::string formatDifferences(std::string_view lead, const std::vector<Difference>& differences, const Launch& launch);

}  // namespace clscope::recording
