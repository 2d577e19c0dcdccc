#include "runtime/launch/race_experience.h"

#include <algorithm>
#include <utility>

#include "runtime/checks/launch_checks.h"
#include "runtime/findings/reports.h"
#include "runtime/launch/execution.h"

namespace clscope::runtime {

RaceSearch RaceExperience::searchFor(const NDRange& range) const {
  constexpr uint64_t kBytesAlwaysCopied = 64 << 10;
  constexpr uint64_t kBytesPerItem = 32;
  const std::scoped_lock lock(mutex_);
  RaceSearch search = next_;
  if (timesForgotten_ != timesForgotten()) search.racingSites.clear();
  if (cheapBytes_) search.cheapBytes = kBytesAlwaysCopied + kBytesPerItem * volume(range.global) + *cheapBytes_;
  return search;
}

void RaceExperience::noteDoubts(const RaceSearch& doubts) {
  const std::scoped_lock lock(mutex_);
  for (size_t object = 0; object < doubts.byObject.size(); ++object) {
    // A race may be gone in the next launch, and beside an exact run a screened one costs little.
    Scrutiny& next = next_.orderFor(object).scrutiny;
    if (doubts[object].scrutiny != Scrutiny::Exact) next = std::max(next, doubts[object].scrutiny);
  }
  next_.expectsDoubts |= doubts.hasExactOrder();
}

void RaceExperience::noteLaunch(const Execution& finished) {
  if (!finished.checks()->watchesRaces()) return;
  constexpr uint64_t kBytesPerAccess = 16;
  // A whole buffer is copied this much faster than its pieces are.
  constexpr uint64_t kBytesPerSavedByte = 8;
  uint64_t bytes = kBytesPerSavedByte * finished.checks()->bytesSavedOnTouch();
  for (const WorkerChecks* worker : finished.workerChecks()) bytes += kBytesPerAccess * worker->accessCount();

  const std::scoped_lock lock(mutex_);
  const uint64_t earlier = cheapBytes_.value_or(0);
  cheapBytes_ = std::max(bytes, earlier - earlier / 32);
  if (const uint64_t now = timesForgotten(); std::exchange(timesForgotten_, now) != now) next_.racingSites.clear();
  finished.checks()->noteKnownRaces(next_);
}

}  // namespace clscope::runtime
