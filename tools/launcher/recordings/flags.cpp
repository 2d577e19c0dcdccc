#include "tools/launcher/recordings/flags.h"

#include <fmt/core.h>

#include <cstring>
#include <stdexcept>

#include "recording/emulator.h"
#include "support/parse_number.h"
#include "support/text.h"

namespace clscope::launcher {

std::string takeFlag(Invocation& invocation, std::string_view name) {
  std::string value;
  for (const GivenFlag& flag : invocation.flags) {
    if (flag.name != name) continue;
    if (flag.value.empty()) throw std::invalid_argument(flag.name + ": the value is empty");
    value = flag.value;
  }
  std::erase_if(invocation.flags, [&](const GivenFlag& flag) { return flag.name == name; });
  return value;
}

recording::Selection takeSelection(Invocation& invocation) {
  recording::Selection selection{.kernel = takeFlag(invocation, "--kernel")};
  const std::string range = takeFlag(invocation, "--launch");
  if (range.empty()) return selection;
  const std::vector<std::string_view> ends = split(range, '-');
  selection.first = parseNumber<uint64_t>(ends.front()).value_or(0);
  selection.last = parseNumber<uint64_t>(ends.back()).value_or(0);
  if (ends.size() > 2 || selection.first == 0 || selection.last < selection.first) {
    throw std::invalid_argument(
        fmt::format("--launch: '{}' is not a launch or a range such as 7-12; they count from 1", range));
  }
  return selection;
}

uint64_t takeUlps(Invocation& invocation) {
  const std::string text = takeFlag(invocation, "--ulp");
  const std::optional<uint64_t> ulps = text.empty() ? 0 : parseNumber<uint64_t>(text);
  if (!ulps) throw std::invalid_argument(fmt::format("--ulp: '{}' is not a whole number", text));
  return *ulps;
}

std::string takePlatform(Invocation& invocation) {
  const std::string name = takeFlag(invocation, "--platform");
  return strcasestr(recording::kEmulatorName, name.c_str()) != nullptr ? "" : name;
}

}  // namespace clscope::launcher
