// Which findings are reported, and which have been.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/findings/finding.h"

namespace clscope::runtime {

/// Equal for findings of one bug: one kind on the same lines, whichever side of a race each starts from.
std::string identityOf(const Finding& finding);

/// A quick test, which needs no source lines: false if no such finding can be suppressed.
bool mayBeSuppressed(FindingKind kind, std::string_view kernel);
/// Whether report() would pass over the finding, as suppressed or reported before.
bool wouldBeSilent(const Finding& finding);
/// How many more findings this process will report.
size_t roomForFindings();

/// Reads the suppressions and creates this process's report and log, so that they exist after a clean run too.
void openReports();

struct KeptFinding {
  std::string json;
  std::string text;
};

/// The findings reported since the last forgetFindings(), oldest first.
std::vector<KeptFinding> keptFindings();
/// Starts afresh: a bug that was reported before is reported again.
void forgetFindings();
/// How often that was done.
uint64_t timesForgotten();

}  // namespace clscope::runtime
