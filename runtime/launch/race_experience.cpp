#include "runtime/launch/race_experience.h"

#include <algorithm>

#include "runtime/checks/launch_checks.h"
#include "runtime/launch/execution.h"

namespace clscope::runtime {

RaceSearch RaceExperience::searchFor(const NDRange& range) const {
  // Launches that touch a few words of a large buffer are cheaper to watch exactly than to copy.
  constexpr uint64_t kBytesAlwaysCopied = 64 << 10;
  constexpr uint64_t kBytesPerItem = 32;
  constexpr uint64_t kBytesPerAccess = 1024;
  const std::scoped_lock lock(mutex_);
  RaceSearch search = next_;
  if (accesses_)
    search.mostCopiedBytes = kBytesAlwaysCopied + kBytesPerItem * volume(range.global) + kBytesPerAccess * *accesses_;
  return search;
}

void RaceExperience::noteDoubts(const RaceSearch& doubts) {
  const std::scoped_lock lock(mutex_);
  for (size_t object = 0; object < doubts.byObject.size(); ++object) {
    // A race may be gone in the next launch, and beside an exact run a screened one costs little.
    Scrutiny& next = next_.orderFor(object).scrutiny;
    if (doubts[object].scrutiny != Scrutiny::Exact) next = std::max(next, doubts[object].scrutiny);
  }
}

void RaceExperience::noteLaunch(const Execution& finished) {
  if (!finished.checks()->watchesRaces()) return;
  uint64_t count = 0;
  for (const WorkerChecks* worker : finished.workerChecks()) count += worker->accessCount();

  const std::scoped_lock lock(mutex_);
  const uint64_t earlier = accesses_.value_or(0);
  accesses_ = std::max(count, earlier - earlier / 8);
  finished.checks()->noteKnownRaces(next_);
}

}  // namespace clscope::runtime
