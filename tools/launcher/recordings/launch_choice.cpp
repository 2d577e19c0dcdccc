#include "tools/launcher/recordings/launch_choice.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "recording/compare/pairing.h"
#include "support/paths.h"
#include "support/text.h"

namespace clscope::launcher {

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
  std::set<std::string> kernels;
  for (const recording::Launch& launch : all) kernels.insert(launch.kernel);
  const auto isChosen = [&](const std::string& kernel) { return selection.chooses(selection.first, kernel); };
  if (std::ranges::none_of(kernels, isChosen)) {
    throw std::runtime_error(fmt::format("{} has no kernel that matches '{}': it holds {}", recording.path(),
                                         selection.kernel, fmt::join(kernels, ", ")));
  }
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
