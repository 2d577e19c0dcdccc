#include "recording/compare/difference.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/error_names.h"
#include "support/paths.h"
#include "support/text.h"

namespace clscope::recording {
namespace {

std::string outcomeOf(const std::optional<Result>& result) {
  if (!result) return "never finished";
  return result->status == 0 ? "finished" : "failed with " + errorName(result->status);
}

}  // namespace

std::string Terms::contrast(std::string_view subject, std::string_view one, std::string_view other) const {
  return fmt::format("{} is {} in {} and {} in {}", subject, one, first, other, second);
}

std::vector<Difference> compareOutcomes(const std::optional<Result>& one, const std::optional<Result>& other,
                                        const Terms& terms) {
  if (outcomeOf(one) == outcomeOf(other)) return {};
  return {{fmt::format("it {} in {} and {} in {}", outcomeOf(one), terms.first, outcomeOf(other), terms.second)}};
}

std::string launchTitle(const Launch& launch) {
  return fmt::format("launch {}, kernel '{}'", launch.number, launch.kernel);
}

std::string formatDifferences(std::string_view lead, const std::vector<Difference>& differences, const Launch& launch) {
  std::string text;
  for (const Difference& difference : differences) {
    text += printable(fmt::format("{}: {}", text.empty() ? lead : "  also", difference.summary)) + '\n';
    for (const std::string& detail : difference.details) text += "  " + printable(detail) + '\n';
  }
  if (!launch.stack) return text;
  const auto call = std::ranges::find(launch.stack->frames, false, &Frame::isLibrary);
  if (call == launch.stack->frames.end() || call->line == 0) return text;
  return text + fmt::format("  launched at {}:{}\n", printable(displayPath(call->file)), call->line);
}

}  // namespace clscope::recording
