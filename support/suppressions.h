#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/finding_kind.h"

namespace clscope {

/// One line of a suppressions file: `data-race kernel=scan_* file="my kernels.cl"`. An empty pattern matches anything.
struct Suppression {
  std::optional<FindingKind> kind;
  std::string detail;
  std::string kernel;
  std::string file;
  std::string line;
  std::string text;
  std::string message;
};

/// These throw std::runtime_error, naming the file and the line.
std::vector<Suppression> parseSuppressions(std::string_view text, const std::string& fileName);
std::vector<Suppression> readSuppressions(std::span<const std::string> files);

std::string formatSuppression(const Suppression& suppression);

}  // namespace clscope
