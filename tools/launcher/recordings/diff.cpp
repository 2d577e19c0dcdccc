#include <fmt/core.h>
#include <unistd.h>

#include <future>

#include "recording/compare/launches.h"
#include "recording/compare/pairing.h"
#include "support/progress.h"
#include "support/terminal.h"
#include "support/text.h"
#include "tools/launcher/recordings/commands.h"
#include "tools/launcher/recordings/flags.h"
#include "tools/launcher/recordings/launch_choice.h"

namespace clscope::launcher {
namespace {

using recording::Launch;
using recording::LaunchDifference;
using recording::LaunchPair;
using recording::Recording;

constexpr int kDifferentStatus = 1;

Recording openChecked(const std::string& path) {
  Recording opened(path);
  chosenLaunches(opened, {});
  opened.checkContents();
  return opened;
}

bool isOfInputs(const std::optional<LaunchDifference>& found) {
  return found && found->stage == LaunchDifference::Stage::Before;
}

class Diff {
 public:
  Diff(const Recording& first, const Recording& second, uint64_t ulps)
      : first_(first), second_(second), ulps_(ulps), comparer_(first, second, {"A", "B", ulps}) {}

  int run(const recording::Selection& chosen) {
    std::vector<LaunchPair> pairs = pairLaunches(first_, second_, chosen);
    if (pairs.empty()) throw std::runtime_error(first_.path() + " and " + second_.path() + " have no launch in common");
    Progress progress;
    for (size_t done = 0; done < pairs.size(); ++done) {
      if (const std::string text = describeFirst(std::span(pairs).subspan(done)); !text.empty()) {
        writeAll(STDOUT_FILENO, text);
        return kDifferentStatus;
      }
      if (progress.isDue()) Progress::show(fmt::format("compared {} of {} launches", done, pairs.size()));
    }
    const std::string tolerance = ulps_ == 0 ? "" : fmt::format(" within {} ULP", ulps_);
    const bool isCut = !first_.manifest().isComplete || !second_.manifest().isComplete;
    writeAll(STDOUT_FILENO, fmt::format("the recordings agree{} in {}{}\n", tolerance, countOfLaunches(pairs.size()),
                                        isCut ? ", up to where they were cut short" : ""));
    return EXIT_SUCCESS;
  }

 private:
  /// Empty if the first pair agrees.
  std::string describeFirst(std::span<LaunchPair> pairs) {
    const LaunchPair& pair = pairs.front();
    const Launch& launch = pair.either();
    if (pair.first == nullptr || pair.second == nullptr) {
      const char* having = pair.first != nullptr ? "A" : "B";
      return formatDifferences(launchTitle(launch), {{fmt::format("it is only in {}", having)}}, launch) + legend(pair);
    }
    std::optional<LaunchDifference> found = comparer_.compare(launch, *pair.second);
    const auto fits = [&](const Launch& partner) { return !isOfInputs(comparer_.compare(launch, partner)); };
    if (pair.isGuess && isOfInputs(found) && tradePartner(pairs, fits)) found = comparer_.compare(launch, *pair.second);
    if (!found) return {};

    const bool isBefore = isOfInputs(found);
    const std::string lead = launchTitle(launch) + (isBefore ? ", before the launch" : ", after the launch");
    std::string text = formatDifferences(lead, found->differences, launch);
    if (!isBefore) text += "  its inputs agree\n";
    if (pair.second->number != launch.number) text += fmt::format("  in B it is launch {}\n", pair.second->number);
    return text + legend(pair) + (found->isOfHashes ? howToSeeElements(pair) : "");
  }

  std::string legend(const LaunchPair& pair) const {
    const auto line = [](char letter, const Recording& recording, const Launch* launch) {
      const recording::Device& device = *(launch != nullptr ? *launch : recording.launches().back()).device;
      const std::string count = countOfLaunches(recording.launches().size());
      return printable(fmt::format("  {}: {}, {}{}, on {} ({})", letter, recording.path(), count,
                                   recording.manifest().isComplete ? "" : ", cut short", device.name,
                                   device.platform)) +
             '\n';
    };
    return line('A', first_, pair.first) + line('B', second_, pair.second);
  }

  std::string howToSeeElements(const LaunchPair& pair) const {
    std::string text = ulps_ == 0 ? "to see the elements, record it in full:\n"
                                  : "hashes allow no tolerance; to see the elements, record it in full:\n";
    std::vector<std::string> diff{"clscope", "diff"};
    for (const auto& [recording, launch] : {std::pair(&first_, pair.first), std::pair(&second_, pair.second)}) {
      diff.push_back(recording->path());
      if (!recording->manifest().hashesOnly) continue;
      const auto [command, folder] = commandToRecord(*recording, *launch);
      text += "  " + command + '\n';
      diff.back() = folder;
    }
    if (ulps_ != 0) diff.insert(diff.end(), {"--ulp", std::to_string(ulps_)});
    return text + "  " + shellJoin(diff) + '\n';
  }

  const Recording& first_;
  const Recording& second_;
  uint64_t ulps_;
  recording::LaunchComparer comparer_;
};

}  // namespace

int diffCommand(const Invocation& given) {
  Invocation invocation = given;
  const uint64_t ulps = takeUlps(invocation);
  const recording::Selection chosen = takeSelection(invocation);
  const std::vector<std::string>& folders = invocation.program;
  if (folders.size() != 2) throw std::invalid_argument("name two recordings, as in 'clscope diff good bad'");
  std::future<Recording> opening = std::async(openChecked, folders.back());
  const Recording first = openChecked(folders.front());
  chosenLaunches(first, chosen);
  return Diff(first, opening.get(), ulps).run(chosen);
}

}  // namespace clscope::launcher
