#include "tools/launcher/run.h"

#include <unistd.h>

#include <algorithm>
#include <stdexcept>

#include "support/options.h"
#include "support/output_file.h"
#include "support/paths.h"
#include "support/run_status.h"
#include "support/terminal.h"
#include "support/text.h"
#include "tools/launcher/run_files.h"

namespace clscope::launcher {
namespace {

void addCommandFile(const std::string& file) {
  const std::string text = readTextFile(file);
  for (const std::string_view line : splitLines(text)) {
    if (!trim(line).empty() && !trim(line).starts_with('#')) setOption("commands", std::string(line));
  }
}

void applyFlag(const GivenFlag& flag) {
  try {
    if (flag.name == "--fast") {
      setOption("mode", "fast");
    } else if (flag.name == "-ex") {
      setOption("commands", flag.value);
    } else if (flag.name == "-x") {
      addCommandFile(flag.value);
    } else {
      setOption(flag.name.substr(2), flag.value);
    }
  } catch (const std::exception& error) {
    throw std::invalid_argument(flag.name + ": " + error.what());
  }
}

/// What follows `clscope debug` in a command that meets the same findings.
std::string rerunWords(const Invocation& invocation) {
  std::vector<std::string> words = flagsThatShapeFindings(invocation);
  words.emplace_back("--");
  words.insert(words.end(), invocation.program.begin(), invocation.program.end());
  return shellJoin(words);
}

/// Speaks for the processes that were killed, or left, in the middle of a launch.
void printEarlyFindings(const Settings& settings) {
  std::string text;
  for (const std::string& finding : earlyFindingsLeft(settings.statusFile)) text += finding;
  if (text.empty()) return;
  markRunFailed(settings.statusFile);
  text.insert(0, "clscope: the program ended during a launch, which had found this so far:\n");
  if (!settings.logFile.empty() && namesOneFile(settings.logFile)) {
    OutputFile(expandOutputPath(settings.logFile), settings.statusFile).append(text);
  } else {
    writeAll(STDERR_FILENO, text);
  }
}

int launch(const Invocation& invocation, const std::string& mode) {
  requireProgram(invocation);
  applyFlags(invocation, mode);
  return endLike(runSupervised(invocation, Platforms::OnlyOurs, [&](const RunEnvironment& /*environment*/) {
    return runInForeground([&] { return execute(invocation.program); });
  }));
}

}  // namespace

void requireProgram(const Invocation& invocation) {
  if (invocation.program.empty()) throw std::invalid_argument("no program given; name it after '--'");
}

std::vector<std::string> flagsThatShapeFindings(const Invocation& invocation) {
  std::vector<std::string> words;
  for (const auto& [name, value] : invocation.flags) {
    const auto row = std::ranges::find(options(), name.substr(2), &Option::name);
    const bool isDeviceFlag = row != options().end() && row->group == OptionGroup::Device;
    if (isDeviceFlag || name == "--checks" || name == "--suppressions") words.insert(words.end(), {name, value});
  }
  return words;
}

void applyFlags(const Invocation& invocation, const std::string& mode) {
  setOption("mode", mode);
  for (const GivenFlag& flag : invocation.flags) applyFlag(flag);
  setOption("rerun", rerunWords(invocation));
}

ChildEnd runSupervised(const Invocation& invocation, Platforms platforms,
                       const std::function<ChildEnd(const RunEnvironment&)>& run) {
  const RunEnvironment environment(platforms);
  const Settings settings = settingsFromEnvironment();
  passOnSuppressions(settings, environment.folder());
  const std::vector<FileDescriptor> pipes = prepareOutputs(settings, invocation);
  const ChildEnd end = run(environment);
  printEarlyFindings(settings);
  return end.succeeded() && environment.hasErrorFindings() ? ChildEnd{.status = settings.errorExitCode} : end;
}

int runCommand(const Invocation& invocation) { return launch(invocation, "check"); }

int debugCommand(const Invocation& invocation) { return launch(invocation, "debug"); }

}  // namespace clscope::launcher
