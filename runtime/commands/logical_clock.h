#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace clscope::runtime {

/// A command's place in logical time. Commands are grouped into chains, in which each is ordered after the one before.
struct CommandStamp {
  size_t chain = 0;
  uint64_t time = 0;
};

/// A vector clock: the commands that are ordered before some point, as the latest time in each chain.
class LogicalClock {
 public:
  bool includes(const CommandStamp& stamp) const {
    return stamp.chain < times_.size() && times_[stamp.chain] >= stamp.time;
  }
  void add(const CommandStamp& stamp);
  void join(const LogicalClock& other);

 private:
  std::vector<uint64_t> times_;
};

/// Hands out stamps. A command continues any chain that is wholly before it, so clocks grow with the number of
/// commands that are unordered at one time, not with the number of queues or commands.
class CommandChains {
 public:
  /// Beyond this the stalest chain is continued. That can hide a race with its commands, but never invents one.
  static constexpr size_t kMaxChains = 256;

  /// Stamps a command that comes after those in `clock`, and adds it to the clock.
  CommandStamp stamp(LogicalClock& clock);

 private:
  size_t chooseChain(const LogicalClock& clock);

  std::vector<uint64_t> latestTimes_;
  uint64_t now_ = 0;
};

}  // namespace clscope::runtime
