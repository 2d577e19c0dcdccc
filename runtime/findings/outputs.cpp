#include "runtime/findings/outputs.h"

#include <unistd.h>

#include <atomic>
#include <set>
#include <stdexcept>

#include "runtime/findings/json_form.h"
#include "support/fork_safe_mutex.h"
#include "support/paths.h"
#include "support/settings.h"

namespace clscope::runtime {
namespace {

std::atomic<pid_t> quietProcess{0};

int terminalStream() { return settings().batch ? STDOUT_FILENO : STDERR_FILENO; }

OutputFile outputFile(const std::string& pattern) { return {expandOutputPath(pattern), settings().statusFile}; }

bool isFirstFailureOf(const std::string& pattern) {
  // Never destroyed: leaks are reported while the process exits.
  static ForkSafeMutex& mutex = *new ForkSafeMutex;
  static auto& failed = *new std::set<std::string>;
  const std::lock_guard lock(mutex);
  return failed.insert(pattern).second;
}

/// Adds an entry to the file that `pattern` names in this process. Says so, once, if that cannot be done.
bool append(const std::string& pattern, std::string_view entry) {
  try {
    outputFile(pattern).append(entry);
    return true;
  } catch (const std::runtime_error& error) {
    if (isFirstFailureOf(pattern)) printError(error.what());
    return false;
  }
}

/// Returns whether the log took it.
bool addToLog(std::string_view text) { return !settings().logFile.empty() && append(settings().logFile, text); }

}  // namespace

void createOutputFiles() {
  for (const std::string& pattern : {settings().reportFile, settings().logFile}) {
    if (!pattern.empty()) append(pattern, "");
  }
}

OutputFile reportFile() { return outputFile(settings().reportFile); }

std::string reportEntry(const Finding& finding) {
  return isSarifPath(expandOutputPath(settings().reportFile)) ? findingAsSarif(finding) : findingAsJson(finding) + '\n';
}

void addToReport(const Finding& finding) {
  if (!settings().reportFile.empty()) append(settings().reportFile, reportEntry(finding));
}

void writeLog(std::string_view text) {
  if (!addToLog(text)) writeAll(terminalStream(), text);
}

void printFindingText(const std::function<std::string(const Painter&)>& format) {
  if (addToLog(format(Painter())) || quietProcess == getpid()) return;
  writeAll(terminalStream(), format(Painter::forStream(terminalStream())));
}

void keepFindingsQuiet() { quietProcess = getpid(); }

}  // namespace clscope::runtime
