#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <set>

#include "recording/driver/driver.h"
#include "support/options.h"
#include "support/paths.h"
#include "support/progress.h"
#include "support/terminal.h"
#include "support/text.h"
#include "tools/launcher/recordings/commands.h"
#include "tools/launcher/recordings/flags.h"
#include "tools/launcher/recordings/launch_choice.h"
#include "tools/launcher/recordings/replayer.h"
#include "tools/launcher/run.h"

namespace clscope::launcher {
namespace {

using recording::Launch;
using recording::Recording;
using Launches = std::vector<const Launch*>;

constexpr uint64_t kLaunchesDescribed = 10;

/// What follows `clscope replay --debug` in a command that meets the same findings.
std::string rerunWords(const Invocation& invocation) {
  std::vector<std::string> words = flagsThatShapeFindings(invocation);
  for (const auto& [name, value] : invocation.flags) {
    if (name == "--launch" || name == "--kernel") words.insert(words.end(), {name, value});
  }
  if (invocation.program.front().starts_with('-')) words.emplace_back("--");
  words.push_back(invocation.program.front());
  return shellJoin(words);
}

std::string takeMode(Invocation& invocation, bool isOnEmulator) {
  const auto has = [&](const char* name) { return std::ranges::count(invocation.flags, name, &GivenFlag::name) != 0; };
  const bool debugs = !takeFlag(invocation, "--debug").empty() || has("-ex") || has("-x") || has("--batch");
  if (int{debugs} + int{has("--fast")} + int{!isOnEmulator} > 1) {
    throw std::invalid_argument("choose one of --fast, --debug and --platform");
  }
  return debugs ? "debug" : "check";
}

/// Sets the device's options that the user has not, so that it takes what the recorded device took.
void imitateRecordedDevice(const Recording& recording, const Launches& launches) {
  const auto suggest = [&](std::string_view flag, const std::string& value) {
    for (const Option& row : options()) {
      if (row.group != OptionGroup::Device || flag != "--" + std::string(row.name)) continue;
      if (environmentVariable(row.variable()).empty()) setOption(row.name, value);
    }
  };
  const std::vector<std::string>& words = recording.manifest().deviceOptions;
  for (size_t index = 0; index + 1 < words.size(); index += 2) suggest(words[index], words[index + 1]);

  uint64_t groupSize = 0;
  uint64_t localBytes = 0;
  for (const Launch* launch : launches) {
    groupSize =
        std::max(groupSize, std::reduce(launch->local.begin(), launch->local.end(), uint64_t{1}, std::multiplies()));
    localBytes = std::max(localBytes, launch->device->localMemSize);
  }
  if (groupSize > Settings().maxWorkGroupSize) {
    suggest("--max-work-group-size", std::to_string(std::min<uint64_t>(groupSize, kMaxWorkGroupSize)));
  }
  if (localBytes > Settings().localMemSize) {
    suggest("--local-mem-size", std::to_string(std::min<uint64_t>(localBytes, kMaxLocalMemSize)));
  }
}

class Replay {
 public:
  Replay(Replayer& replayer, const RunEnvironment& environment) : replayer_(replayer), environment_(environment) {}

  int run(const Launches& launches, const std::string& deviceName) {
    Progress progress;
    for (const Launch* launch : launches) {
      replayOne(*launch);
      if (progress.isDue() && settings().mode != Mode::Debug) {
        Progress::show(fmt::format("replayed {} of {} launches", replayed_, launches.size()));
      }
    }
    const std::string outcome =
        differing_ == 0 ? "the outputs are as recorded" : fmt::format("{} not as recorded", differing_);
    const std::string share = replayed_ == launches.size() ? "" : fmt::format("{} of ", replayed_);
    const std::string summary =
        fmt::format("replayed {}{} on {}: {}", share, countOfLaunches(launches.size()), deviceName, outcome);
    if (replayed_ != 0) writeAll(STDOUT_FILENO, printable(summary) + '\n');
    return hadTrouble_ ? kTroubleStatus : EXIT_SUCCESS;
  }

 private:
  void replayOne(const Launch& launch) {
    if (!launch.result) {
      writeAll(STDOUT_FILENO, printable(launchTitle(launch)) + ", had not finished when the recording ended\n");
    }
    try {
      const std::vector<recording::Difference> differences = replayer_.replay(launch);
      ++replayed_;
      if (differences.empty() || ++differing_ > kLaunchesDescribed) return;
      writeAll(STDOUT_FILENO, formatDifferences(launchTitle(launch) + ", after the launch", differences, launch));
    } catch (const recording::Damage&) {
      throw;
    } catch (const std::runtime_error& error) {
      // clscope's device refuses a call that another let pass with a finding, which is a result and no trouble.
      hadTrouble_ |= dynamic_cast<const recording::DriverError*>(&error) == nullptr || !environment_.hasErrorFindings();
      if (reasons_.insert(launch.kernel + error.what()).second) {
        printError(fmt::format("{}, cannot be replayed: {}", launchTitle(launch), error.what()));
      }
    }
  }

  Replayer& replayer_;
  const RunEnvironment& environment_;
  uint64_t replayed_ = 0;
  uint64_t differing_ = 0;
  bool hadTrouble_ = false;
  std::set<std::string> reasons_;
};

/// In a child, since a driver may crash. It ends as a program does: the debugger and --profile speak at exit.
ChildEnd runInChild(const std::function<int()>& body) {
  return runInForeground([&]() -> int {
    try {
      std::exit(body());
    } catch (const std::exception& error) {
      printError(error.what());
      std::exit(kTroubleStatus);
    }
  });
}

}  // namespace

int replayCommand(const Invocation& given) {
  Invocation invocation = given;
  if (invocation.program.size() != 1) throw std::invalid_argument("name one recording, as in 'clscope replay DIR'");
  const recording::Selection selection = takeSelection(invocation);
  const uint64_t ulps = takeUlps(invocation);
  const std::string platform = takePlatform(invocation);
  const std::string mode = takeMode(invocation, platform.empty());
  applyFlags(invocation, mode);

  const Recording recording(invocation.program.front());
  const Launches launches = chosenLaunches(recording, selection);
  if (recording.manifest().hashesOnly) {
    throw std::runtime_error(fmt::format("{} holds only hashes; to record launch {} in full:\n  {}", recording.path(),
                                         launches.front()->number,
                                         commandToRecord(recording, *launches.front()).first));
  }
  recording.checkContents();
  imitateRecordedDevice(recording, launches);
  if (!recording.manifest().isComplete) {
    printWarning(
        fmt::format("{} was cut short, and ends at launch {}", recording.path(), recording.launches().back().number));
  }

  return endLike(runSupervised(invocation, Platforms::AsTheyAre, [&](const RunEnvironment& environment) {
    return runInChild([&] {
      const ReplayDevice device(platform, *launches.front()->device);
      if (device.emulator != nullptr) device.emulator->beginReplay(launches, rerunWords(given));
      Replayer replayer(device, recording, launches, environment.folder(), ulps);
      return Replay(replayer, environment).run(launches, device.name);
    });
  }));
}

}  // namespace clscope::launcher
