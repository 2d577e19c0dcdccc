#include "tools/launcher/doctor/choice.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "support/paths.h"
#include "support/text.h"
#include "tools/launcher/doctor/probe.h"
#include "tools/launcher/doctor/questions.h"

namespace clscope::launcher {
namespace {

using Names = std::vector<std::string>;

/// pyopencl takes an index, else a case-blind part of a name. An empty choice stands for the first.
std::vector<size_t> matchesOf(std::string_view choice, const Names& names) {
  std::vector<size_t> matches;
  for (size_t index = 0; index < names.size(); ++index) {
    if (choice.empty() || choice == std::to_string(index)) return {index};
    if (strcasestr(names[index].c_str(), std::string(choice).c_str()) != nullptr) matches.push_back(index);
  }
  return matches;
}

Names devicesOf(size_t platform, const std::string& loader) {
  const std::string prefix = fmt::format("{}:", platform);
  Names devices;
  for (const std::string& line : probeLibrary(kLoaderDevices, loader, loader).lines) {
    if (line.starts_with(prefix)) devices.push_back(line.substr(prefix.size()));
  }
  return devices;
}

}  // namespace

void examinePyopenclsChoice(const std::string& loader, const Names& platforms, Checkup& checkup) {
  const bool isForTests = !environmentVariable("PYOPENCL_TEST").empty();
  const char* variable = isForTests ? "PYOPENCL_TEST" : "PYOPENCL_CTX";
  const std::string_view value = environmentVariable(variable);
  if (value.empty()) return;
  const std::vector<std::string_view> parts = split(split(value, ';').front(), ':');
  const std::vector<size_t> matches = matchesOf(parts[0], platforms);
  if (matches.empty()) {
    checkup.problem(fmt::format("{}={} matches no platform's name or number", variable, value),
                    fmt::format("unset {}, or set it to a part of a name above", variable));
    return;
  }
  if (parts.size() == 1) return;

  const size_t platform = isForTests ? matches.front() : matches.back();
  const Names devices = devicesOf(platform, loader);
  const std::string fix = fmt::format("set {}={}", variable, shellQuote(parts[0]));
  const auto isUnknown = [&](std::string_view choice) { return matchesOf(choice, devices).empty(); };
  if (parts.size() > 2 || std::ranges::any_of(split(parts[1], ','), isUnknown)) {
    checkup.problem(fmt::format("{}={} matches no device of {}, which has: {}", variable, value, platforms[platform],
                                fmt::join(devices, ", ")),
                    fix);
  } else if (devices.size() == 1 && !isForTests) {
    checkup.note("older versions of pyopencl refuse a choice of device where there is only one; for them, " + fix);
  }
}

}  // namespace clscope::launcher
