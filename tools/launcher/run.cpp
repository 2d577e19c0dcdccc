#include "tools/launcher/run.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <system_error>

#include "support/options.h"
#include "support/output_file.h"
#include "support/paths.h"
#include "support/run_status.h"
#include "support/suppressions.h"
#include "support/terminal.h"
#include "support/text.h"
#include "support/trace.h"

namespace clscope::launcher {
namespace {

void addCommandFile(const std::string& file) {
  const std::optional<std::string> text = readFile(file);
  if (!text) throw std::system_error(errno, std::generic_category(), "-x: cannot read " + file);
  for (const std::string_view line : splitLines(*text)) {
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
  } catch (const std::invalid_argument& error) {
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

/// Other files are created by the processes whose names they bear.
bool namesOneFile(const std::string& pattern) {
  return pattern.find("%p") == std::string::npos && pattern.find("%q") == std::string::npos;
}

/// In `clscope run --trace ./simulation 100`, a forgotten value leaves the program in the output's place.
void refuseProgram(const std::string& option, const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return;
  std::string start(4, '\0');
  std::ifstream(path).read(start.data(), std::ssize(start));
  if (start != "\177ELF" && !start.starts_with("#!")) return;
  throw std::invalid_argument("--" + option + ": " + displayPath(path) + " is a program; name a file to write instead");
}

/// Finds trouble with the files before the program starts, and fixes their paths in case it changes directory.
void prepareFiles(const Settings& settings) {
  readSuppressions(settings.suppressionFiles);
  clearOption("suppressions");
  for (const std::string& file : settings.suppressionFiles) setOption("suppressions", file);

  const auto prepare = [](const std::string& name, const std::string& pattern, const auto& create) {
    if (pattern.empty()) return;
    setOption(name, pattern);
    if (!namesOneFile(pattern)) return;
    refuseProgram(name, expandOutputPath(pattern));
    create(expandOutputPath(pattern));
  };
  const auto createOutput = [&](const std::string& path) { OutputFile(path, settings.statusFile).append(""); };
  prepare("report", settings.reportFile, createOutput);
  prepare("log", settings.logFile, createOutput);
  prepare("trace", settings.traceFile, [&](const std::string& path) { createTrace(path, settings.statusFile); });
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
  return endLike(runSupervised(Platforms::OnlyOurs, [&](const RunEnvironment& /*environment*/) {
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

ChildEnd runSupervised(Platforms platforms, const std::function<ChildEnd(const RunEnvironment&)>& run) {
  const RunEnvironment environment(platforms);
  const Settings settings = settingsFromEnvironment();
  prepareFiles(settings);
  const ChildEnd end = run(environment);
  printEarlyFindings(settings);
  return end.succeeded() && environment.hasErrorFindings() ? ChildEnd{.status = settings.errorExitCode} : end;
}

int runCommand(const Invocation& invocation) { return launch(invocation, "check"); }

int debugCommand(const Invocation& invocation) { return launch(invocation, "debug"); }

}  // namespace clscope::launcher
