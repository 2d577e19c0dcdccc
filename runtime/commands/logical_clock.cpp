#include "runtime/commands/logical_clock.h"

#include <algorithm>

namespace clscope::runtime {

void LogicalClock::add(const CommandStamp& stamp) {
  if (times_.size() <= stamp.chain) times_.resize(stamp.chain + 1);
  times_[stamp.chain] = std::max(times_[stamp.chain], stamp.time);
}

void LogicalClock::join(const LogicalClock& other) {
  if (times_.size() < other.times_.size()) times_.resize(other.times_.size());
  for (size_t chain = 0; chain < other.times_.size(); ++chain) {
    times_[chain] = std::max(times_[chain], other.times_[chain]);
  }
}

CommandStamp CommandChains::stamp(LogicalClock& clock) {
  const CommandStamp stamp{chooseChain(clock), ++now_};
  latestTimes_[stamp.chain] = stamp.time;
  clock.add(stamp);
  return stamp;
}

size_t CommandChains::chooseChain(const LogicalClock& clock) {
  for (size_t chain = 0; chain < latestTimes_.size(); ++chain) {
    if (clock.includes({chain, latestTimes_[chain]})) return chain;
  }
  if (latestTimes_.size() == kMaxChains) return std::ranges::min_element(latestTimes_) - latestTimes_.begin();
  latestTimes_.push_back(0);
  return latestTimes_.size() - 1;
}

}  // namespace clscope::runtime
