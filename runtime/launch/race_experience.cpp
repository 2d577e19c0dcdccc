#include "runtime/launch/race_experience.h"

#include <algorithm>

#include "runtime/checks/launch_checks.h"

namespace clscope::runtime {

RaceSearch RaceExperience::searchFor(const NDRange& range) const {
  // Launches that touch a few words of a large buffer are cheaper to watch exactly than to copy.
  constexpr uint64_t kBytesAlwaysCopied = 64 << 10;
  constexpr uint64_t kBytesPerItem = 32;
  constexpr uint64_t kBytesPerAccess = 1024;
  const std::scoped_lock lock(mutex_);
  RaceSearch search{byStorage_, Scrutiny::ScreenOnce};
  if (accesses_)
    search.mostCopiedBytes = kBytesAlwaysCopied + kBytesPerItem * volume(range.global) + kBytesPerAccess * *accesses_;
  return search;
}

void RaceExperience::noteAccesses(std::span<WorkerChecks* const> workers) {
  uint64_t count = 0;
  for (const WorkerChecks* worker : workers) count += worker->accessCount();
  const std::scoped_lock lock(mutex_);
  const uint64_t earlier = accesses_.value_or(0);
  accesses_ = std::max(count, earlier - earlier / 8);
}

void RaceExperience::noteDoubts(const RaceSearch& doubts) {
  const std::scoped_lock lock(mutex_);
  byStorage_.resize(std::max(byStorage_.size(), doubts.byStorage.size()), Scrutiny::ScreenOnce);
  for (size_t i = 0; i < doubts.byStorage.size(); ++i) {
    // A race may be gone in the next launch, and beside an exact run a screened one costs little.
    if (doubts[i] != Scrutiny::Exact) byStorage_[i] = std::max(byStorage_[i], doubts[i]);
  }
}

}  // namespace clscope::runtime
