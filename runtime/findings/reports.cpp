#include "runtime/findings/reports.h"

#include <fmt/core.h>

#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <stdexcept>

#include "runtime/findings/json_form.h"
#include "runtime/findings/known_faults.h"
#include "runtime/findings/outputs.h"
#include "runtime/findings/source_candidates.h"
#include "runtime/findings/suppressing.h"
#include "runtime/findings/text_form.h"
#include "support/fork_safe_mutex.h"
#include "support/paths.h"
#include "support/run_status.h"
#include "support/settings.h"
#include "support/trace.h"

namespace clscope::runtime {
namespace {

constexpr size_t kMaxFindings = 1000;

struct Reports {
  ForkSafeMutex mutex;
  std::set<std::string> seen;
  std::vector<KeptFinding> kept;
  std::atomic<uint64_t> timesForgotten = 0;
  std::map<std::string, unsigned> debuggerStops;
  std::map<std::string, std::vector<std::string>> hostFiles;
};

// Never destroyed: leaks are reported while the process exits.
Reports& reports() {
  static Reports& instance = *new Reports;
  return instance;
}

std::vector<Suppression> readUserSuppressions() {
  try {
    return readSuppressions(settings().suppressionFiles);
  } catch (const std::runtime_error& error) {
    printError(error.what());
    return {};
  }
}

const std::vector<Suppression>& userSuppressions() {
  static const auto& suppressions = *new std::vector(readUserSuppressions());
  return suppressions;
}

bool admit(const Finding& finding) {
  const std::string identity = identityOf(finding);
  const std::lock_guard lock(reports().mutex);
  std::set<std::string>& seen = reports().seen;
  if (seen.size() > kMaxFindings || !seen.insert(identity).second) return false;
  if (seen.size() > kMaxFindings) printWarning(fmt::format("findings after the first {} are left out", kMaxFindings));
  return seen.size() <= kMaxFindings;
}

unsigned debuggerStopFor(const Finding& finding) {
  if (!finding.workItem || finding.kind == FindingKind::Hang || isPyopenclFile(finding.location.file)) return 0;
  const std::string identity = identityOf(finding);
  const std::lock_guard lock(reports().mutex);
  auto& stops = reports().debuggerStops;
  return stops.try_emplace(identity, stops.size() + 1).first->second;
}

void addToTrace(const Finding& finding) {
  TraceEvent event{"finding", std::string(titleOf(finding)), {{"message", finding.message}}};
  const Location& at = finding.location;
  if (at.line != 0) event.details.emplace_back("at", fmt::format("{}:{}", displayPath(at.file), at.line));
  if (finding.launch != 0) event.details.emplace_back("launch", finding.launch);
  traceInstant(event);
}

void publish(const Finding& finding) {
  if (isTracing()) addToTrace(finding);
  const unsigned stop = debuggerStopFor(finding);
  const KeptFinding kept{findingAsJson(finding), formatFinding(finding, Painter(), stop)};
  addToReport(finding);

  std::unique_lock lock(reports().mutex);
  reports().kept.push_back(kept);
  lock.unlock();

  printFindingText([&](const Painter& paint) { return formatFinding(finding, paint, stop); });
}

}  // namespace

std::string identityOf(const Finding& finding) {
  std::set<std::string> lines;
  const auto add = [&](const Location& at) { lines.insert(fmt::format("{}:{}:{}", at.file, at.line, at.text)); };
  add(finding.location);
  // A line of pyopencl's serves every caller, and the bug is the caller's.
  if (isPyopenclFile(finding.location.file)) add(locate(finding.hostStack));
  if (finding.kind == FindingKind::DataRace || finding.kind == FindingKind::CommandRace) {
    // The other access comes first; any further places are only the calls that led there.
    if (!finding.related.empty()) add(finding.related.front().location);
  }

  std::string identity(nameOf(finding.kind));
  for (const std::string& line : lines) identity += '\n' + line;
  // One line of a template may stand for other code in each kernel.
  if (!finding.location.expanded.empty()) identity += '\n' + finding.kernel;
  if (finding.kind == FindingKind::ApiMisuse) identity += '\n' + finding.detail;
  // With no line to tell them apart, different faults would pass for one.
  if (finding.location.line == 0) identity += '\n' + finding.message;
  return identity;
}

bool isSuppressed(const Finding& finding) {
  return !settings().checks.has(finding.kind) || matchesAny(userSuppressions(), finding) || isKnownFault(finding);
}

bool mayBeSuppressed(FindingKind kind, std::string_view kernel) {
  return anyMayMatch(userSuppressions(), kind, kernel) || anyMayMatch(knownFaults(), kind, kernel);
}

bool wouldBeSilent(const Finding& finding) {
  if (isSuppressed(finding)) return true;
  const std::string identity = identityOf(finding);
  const std::lock_guard lock(reports().mutex);
  return reports().seen.contains(identity);
}

bool report(const Finding& finding) {
  if (isSuppressed(finding) || !admit(finding)) return false;
  markRunFailed(settings().statusFile);
  publish(finding);
  return true;
}

size_t roomForFindings() {
  const std::lock_guard lock(reports().mutex);
  return kMaxFindings - std::min(kMaxFindings, reports().seen.size());
}

Location locate(const HostStack& stack) {
  const std::vector<HostFrame> frames = stack.frames();
  if (frames.empty()) return {};
  Location location{.file = frames.front().file, .line = frames.front().line};
  if (location.line == 0) return location;

  std::unique_lock lock(reports().mutex);
  auto file = reports().hostFiles.find(location.file);
  if (file == reports().hostFiles.end()) {
    lock.unlock();
    std::vector<std::string> lines = readSourceLines(location.file);
    lock.lock();
    file = reports().hostFiles.try_emplace(location.file, std::move(lines)).first;
  }
  if (location.line <= file->second.size()) location.text = file->second[location.line - 1];
  return location;
}

void openReports() {
  userSuppressions();
  createOutputFiles();
}

std::vector<KeptFinding> keptFindings() {
  const std::lock_guard lock(reports().mutex);
  return reports().kept;
}

void forgetFindings() {
  const std::lock_guard lock(reports().mutex);
  reports().seen.clear();
  reports().kept.clear();
  reports().hostFiles.clear();
  ++reports().timesForgotten;
}

uint64_t timesForgotten() { return reports().timesForgotten; }

}  // namespace clscope::runtime
