#include "runtime/findings/previews.h"

#include <map>
#include <stdexcept>
#include <utility>

#include "runtime/findings/outputs.h"
#include "runtime/findings/reports.h"
#include "runtime/findings/text_form.h"
#include "support/fork_safe_mutex.h"
#include "support/run_status.h"
#include "support/settings.h"

namespace clscope::runtime {
namespace {

struct Preview {
  std::string reportEntry;   ///< Empty if the report could not take one back.
  std::string announcement;  ///< Empty once it was made.
};

struct Previews {
  ForkSafeMutex mutex;
  std::map<std::string, Preview> byIdentity;
};

Previews& previews() {
  static Previews& instance = *new Previews;
  return instance;
}

bool hasPreviews() {
  const std::lock_guard lock(previews().mutex);
  return !previews().byIdentity.empty();
}

}  // namespace

bool previewFinding(const Finding& finding) {
  if (wouldBeSilent(finding)) return false;
  const std::string identity = identityOf(finding);
  const size_t room = roomForFindings();
  const std::string text = formatFinding(finding, Painter());
  const Preview preview{reportFile().canRemove() ? reportEntry(finding) : "", formatPreview(finding)};

  const std::lock_guard lock(previews().mutex);
  if (previews().byIdentity.size() >= room || !previews().byIdentity.try_emplace(identity, preview).second)
    return false;
  leaveEarlyFinding(settings().statusFile, identity, text);
  try {
    if (!preview.reportEntry.empty()) reportFile().append(preview.reportEntry);
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the final finding meets the same trouble.
  }
  return true;
}

void withdrawPreview(const Finding& finding) {
  if (!hasPreviews()) return;
  const std::string identity = identityOf(finding);
  const std::lock_guard lock(previews().mutex);
  const auto preview = previews().byIdentity.extract(identity);
  if (!preview) return;
  if (!preview.mapped().reportEntry.empty()) reportFile().remove(preview.mapped().reportEntry);
  removeEarlyFinding(settings().statusFile, identity);
}

std::string takeAnnouncements() {
  const std::lock_guard lock(previews().mutex);
  std::string lines;
  for (auto& [identity, preview] : previews().byIdentity) lines += std::exchange(preview.announcement, {});
  return lines;
}

}  // namespace clscope::runtime
