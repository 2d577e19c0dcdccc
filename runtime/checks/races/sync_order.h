#pragma once

#include <compare>
#include <deque>
#include <map>
#include <vector>

#include "runtime/checks/races/group_shadow.h"

namespace clscope::runtime {

/// The order that release and acquire operations give to accesses, in a launch that runs one work-item at a time.
///
/// A vector clock for each of millions of work-items would not do. Instead each atomic object keeps its releases in
/// the order of time, and a work-item knows, for each object, up to what time it has seen them.
class SyncOrder {
 public:
  struct Address {
    uint32_t storage;
    uint64_t position;
  };

  /// Only fences with one of these flags count.
  explicit SyncOrder(uint32_t fences) : fences_(fences) {}

  void beginGroup(uint32_t time, size_t itemCount);
  /// `time` is later than every access before the barrier.
  void barrier(uint32_t time, uint32_t fences);
  void subGroupBarrier(uint32_t firstItem, uint32_t itemCount);
  void fence(uint32_t time, uint32_t item, const compiler::Site& site);
  void atomicRead(uint32_t item, const compiler::Site& site, Address address);
  /// `time` is later than the atomic's own stamp.
  void atomicWrite(uint32_t time, Stamp atomic, const compiler::Site& site, Address address);

  /// Whether an earlier access happens before what `item` does now. `groupEnd` is when its group ended.
  bool isOrdered(Stamp earlier, uint32_t groupEnd, uint32_t item) const;

 private:
  /// An atomic object as the whole device sees it, or as one group does.
  struct Channel {
    uint32_t groupStart;  ///< 0 for the device.
    uint32_t storage;
    uint64_t position;

    auto operator<=>(const Channel&) const = default;
  };

  class Knowledge {
   public:
    void learn(const Channel& channel, uint32_t time);
    void learn(const Knowledge& other);
    bool isEmpty() const { return seen_.empty(); }
    bool knows(const Channel& channel, uint32_t time) const;

   private:
    std::vector<std::pair<Channel, uint32_t>> seen_;
    /// All releases up to this time count as seen. It takes the place of old entries when there are too many.
    uint32_t floor_ = 0;
  };

  /// A release hands over its work-item's accesses before one time, and its whole group's before another.
  struct Horizon {
    uint32_t own = 0;
    uint32_t group = 0;
  };

  struct Release {
    Channel channel;
    uint32_t time;
    Stamp atomic;
    Horizon horizon;
  };

  struct Item {
    Knowledge known;
    Knowledge glimpsed;  ///< Through relaxed reads: an acquire fence makes it known.
    Horizon fenced;      ///< At its last release fence.
    compiler::Scope fenceScope = compiler::Scope::None;
  };

  void publish(const Release& release);

  uint32_t fences_;
  uint32_t groupStart_ = 0;
  uint32_t lastBarrier_ = 0;
  /// The last barrier that followed a release fence of the device's scope: any work-item's atomic completes that fence.
  uint32_t lastFencedBarrier_ = 0;
  Knowledge groupKnown_;
  std::map<uint32_t, Item> items_;  ///< Those of the group that have used a fence or an atomic.
  uint32_t itemCount_ = 0;
  std::map<Channel, Knowledge> channels_;
  std::deque<Release> releases_;
  uint32_t forgottenUntil_ = 0;
};

}  // namespace clscope::runtime
