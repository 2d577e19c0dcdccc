#include "tools/launcher/recordings/flags.h"

#include <fmt/core.h>

#include <charconv>
#include <filesystem>

#include "recording/compare/pairing.h"
#include "recording/driver/driver.h"
#include "recording/emulator.h"
#include "support/paths.h"
#include "support/text.h"

namespace clscope::launcher {
namespace {

std::optional<uint64_t> wholeNumber(std::string_view text) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), number);
  return error == std::errc() && end == std::to_address(text.end()) ? std::optional(number) : std::nullopt;
}

}  // namespace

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
  selection.first = wholeNumber(ends.front()).value_or(0);
  selection.last = wholeNumber(ends.back()).value_or(0);
  if (ends.size() > 2 || selection.first == 0 || selection.last < selection.first) {
    throw std::invalid_argument(
        fmt::format("--launch: '{}' is not a launch or a range such as 7-12; they count from 1", range));
  }
  return selection;
}

uint64_t takeUlps(Invocation& invocation) {
  const std::string text = takeFlag(invocation, "--ulp");
  const std::optional<uint64_t> ulps = text.empty() ? 0 : wholeNumber(text);
  if (!ulps) throw std::invalid_argument(fmt::format("--ulp: '{}' is not a whole number", text));
  return *ulps;
}

std::string takePlatform(Invocation& invocation) {
  const std::string name = takeFlag(invocation, "--platform");
  return recording::containsCaseBlind(recording::kEmulatorName, name) ? "" : name;
}

std::string countOfLaunches(uint64_t count) { return fmt::format("{} launch{}", count, count == 1 ? "" : "es"); }

std::vector<const recording::Launch*> chosenLaunches(const recording::Recording& recording,
                                                     const recording::Selection& selection) {
  const std::vector<recording::Launch>& all = recording.launches();
  std::vector<const recording::Launch*> chosen;
  for (const recording::Launch& launch : all) {
    if (selection.chooses(launch.number, launch.kernel)) chosen.push_back(&launch);
  }
  if (!chosen.empty()) return chosen;
  if (all.empty()) throw std::runtime_error(recording.path() + " was cut short before its first launch");
  throw std::runtime_error(fmt::format("{} has no such launch: it holds {}, numbered from {} to {}", recording.path(),
                                       countOfLaunches(all.size()), all.front().number, all.back().number));
}

std::pair<std::string, std::string> commandToRecord(const recording::Recording& recording,
                                                    const recording::Launch& launch) {
  const recording::Manifest& manifest = recording.manifest();
  const bool isElsewhere = manifest.folder != std::filesystem::current_path();
  const std::string own = isElsewhere ? absolutePath(recording.path()) : recording.path();
  const auto [flag, value] = recording::isConcurrent(recording) ? std::pair("--kernel", launch.kernel)
                                                                : std::pair("--launch", std::to_string(launch.number));
  const std::string folder = own + '-' + value;

  std::vector<std::string> words{"clscope", "record", "-o", replaceAll(folder, '%', "%%"), flag, value};
  if (!manifest.platform.empty()) words.insert(words.end(), {"--platform", manifest.platform});
  words.insert(words.end(), manifest.deviceOptions.begin(), manifest.deviceOptions.end());
  words.emplace_back("--");
  words.insert(words.end(), manifest.command.begin(), manifest.command.end());
  const std::string command = shellJoin(words);
  return {isElsewhere ? fmt::format("(cd {} && {})", shellQuote(manifest.folder), command) : command, folder};
}

}  // namespace clscope::launcher
