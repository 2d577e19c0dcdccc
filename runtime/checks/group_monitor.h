#pragma once

#include <set>

#include "runtime/checks/checked_launch.h"
#include "runtime/checks/problem_list.h"
#include "runtime/checks/races/race_detector.h"
#include "runtime/checks/races/race_screen.h"

namespace clscope::runtime {

/// The slow paths of the checks, for the groups that one worker runs. See compiler::hook for what each is given.
///
/// After a fault the kernel goes on with a made-up value. What that value causes is not the user's second bug, so each
/// work-item's earlier faults decide which of its later ones count.
class GroupMonitor {
 public:
  struct Access {
    SiteId site;
    uint32_t item;
    ObjectId object;
    uint64_t offset;
    uint64_t size;
  };
  using Indices = std::array<int64_t, compiler::kMaxSubscripts>;

  GroupMonitor(CheckedLaunch& launch, abi::GroupHeader& groupBlock, std::span<std::byte> localMemory);

  void beginGroup();
  void endGroup(abi::GroupEnd end, std::span<const uint32_t> stops);

  bool allows(const Access& access, const Indices& indices);
  ObjectId locate(uint64_t address);
  void log(const LaneAccesses& lanes) {
    if (lanes.mask == 0) return;
    if (!screen_ || !screen_->suffices(lanes.object)) return logSlowly(lanes);
    accesses_ += screen_->touch(lanes);
  }
  [[gnu::always_inline]] void log(const Access& access, uint64_t value, bool isAddress) {
    if (!screen_ || !screen_->suffices(access.object)) {
      return logSlowly({.site = access.site,
                        .firstItem = access.item,
                        .object = access.object,
                        .size = access.size,
                        .offset = access.offset,
                        .values = &value,
                        .valuesAreAddresses = isAddress ? 1U : 0U});
    }
    screen_->touch(access.site, access.item, access.object, access.offset, access.size);
    ++accesses_;
  }
  void barrier(uint32_t fences);
  void unwrittenUse(SiteId site, uint32_t item, Origin origin);
  void badDivision(SiteId site, uint32_t item, bool isByZero);
  void interrupted(SiteId site, uint32_t item) { add({Fault::Hang}, site, item); }
  uint64_t asyncCopy(SiteId site, uint32_t item, compiler::hook::AsyncCopyCall& call);
  /// Each is null unless the launch uses it.
  RaceDetector* races() const { return races_.get(); }
  RaceScreen* screen() const { return screen_.get(); }
  /// How many were logged.
  uint64_t accessCount() const { return accesses_; }

  /// Gives up on races, whose shadows are what takes memory.
  void runOutOfMemory() {
    races_.reset();
    screen_.reset();
    ranOutOfMemory_ = true;
  }

  bool ranOutOfMemory() const { return ranOutOfMemory_; }
  const CheckedLaunch& launch() const { return launch_; }
  const ProblemList& problems() const { return problems_; }
  /// The objects that lack a write because it was dropped.
  const std::set<ObjectId>& shortChanged() const { return shortChanged_; }
  bool hasAbandonedGroup() const { return hasAbandonedGroup_; }
  std::span<uint8_t> writtenLocalMemory() { return localShadow_; }

 private:
  struct History {
    /// The objects that gave the work-item a made-up value, each as bit (id % 64).
    uint64_t taints = 0;
    bool hadBadRead = false;
    /// It had a bad access, or a made-up value decided a branch or an address.
    bool isAstray = false;
    uint32_t asyncCopies = 0;
  };

  History& historyOf(uint32_t item);
  bool isAstray(uint32_t item) const { return item < histories_.size() && histories_[item].isAstray; }
  bool isTainted(const compiler::Site& site, uint32_t item);
  const LaunchObject& objectFor(ObjectId id) {
    return id < compiler::kFirstLocated ? launch_.objects[id] : locatedObject(id);
  }
  const LaunchObject& locatedObject(ObjectId id);
  void add(Problem problem, SiteId site, uint32_t item);
  void refuse(Fault fault, const Access& access, const Indices& indices);
  void logSlowly(const LaneAccesses& lanes);
  void logExactly(const LaunchObject& object, const LaneAccesses& lanes);
  void noteDivergence(std::span<const uint32_t> stops);

  uint64_t allowedElements(SiteId site, const compiler::hook::AsyncCopyCall::Side& side,
                           const compiler::hook::AsyncCopyCall& call);
  void followAsyncCopy(SiteId site, const compiler::hook::AsyncCopyCall& call, uint64_t count);
  const std::byte* dataAt(const Access& access);
  uint8_t* shadowAt(const Access& access);

  CheckedLaunch& launch_;
  const abi::GroupHeader& group_;
  std::span<std::byte> localMemory_;
  std::vector<uint8_t> localShadow_;
  ProblemList problems_;
  std::unique_ptr<RaceDetector> races_;
  std::unique_ptr<RaceScreen> screen_;
  uint64_t accesses_ = 0;

  // These three are for the present group.
  std::vector<History> histories_;
  uint64_t groupTaints_ = 0;  ///< Of bad reads, which may reach other work-items through local memory.
  struct {
    compiler::hook::AsyncCopyCall call;
    uint64_t allowed;
  } firstCopy_{};  ///< The last one as the first work-item made it.

  std::vector<const LaunchObject*> located_;
  ObjectId lastLocated_ = compiler::kNothing;
  std::set<ObjectId> shortChanged_;
  bool hasAbandonedGroup_ = false;
  bool ranOutOfMemory_ = false;
};

}  // namespace clscope::runtime
