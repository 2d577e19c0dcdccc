#include "runtime/launch/early_findings.h"

#include <utility>

#include "runtime/checks/describe.h"
#include "runtime/checks/group_monitor.h"
#include "runtime/checks/launch_checks.h"
#include "runtime/findings/previews.h"
#include "runtime/launch/worker.h"

namespace clscope::runtime {

void EarlyFindings::collect(const Worker& worker, size_t known) {
  const GroupMonitor& monitor = worker.checks().monitor();
  for (size_t index = known; index < monitor.problems().size(); ++index) {
    const std::scoped_lock lock(mutex_);
    waiting_.emplace_back(
        [&launch = monitor.launch(), problem = monitor.problems()[index]] { return describe(launch, problem); });
  }
}

void EarlyFindings::preview() {
  std::unique_lock lock(mutex_);
  const std::vector<std::function<Finding()>> batch = std::exchange(waiting_, {});
  lock.unlock();
  for (const auto& describeOne : batch) {
    Finding finding = describeOne();
    if (previewFinding(finding)) previewed_.push_back(std::move(finding));
  }
}

void EarlyFindings::withdraw() {
  for (const Finding& finding : std::exchange(previewed_, {})) withdrawPreview(finding);
}

}  // namespace clscope::runtime
