#pragma once

#include "runtime/checks/launch_objects.h"
#include "runtime/checks/problem_list.h"
#include "runtime/checks/races/sync_order.h"

namespace clscope::runtime {

/// Up to eight bytes that a work-item touches.
struct Touching {
  Storage* storage;  ///< Null for a sub-group's barrier, whose fence flags are the value.
  uint64_t position;
  uint64_t value;  ///< What a plain write stores, or whether a compare-and-swap swapped.
  SiteId site;
  uint16_t item;
  uint16_t size;
};

/// Finds the races within each work-group that one worker runs, and hands each group's accesses to global memory on to
/// their storage's LaunchShadow.
///
/// Vector code makes its accesses in another order than the interpreter. So they are only logged as they come, and
/// judged at the next barrier, one work-item after another. In a launch that runs in that order anyway, on one worker,
/// they are judged at once, and against those of earlier groups too.
class RaceDetector {
 public:
  RaceDetector(const compiler::CheckPlan& plan, const LaunchObjects& objects, const NDRange& range, bool isInOrder,
               ProblemList& problems);

  void beginGroup(const Size3& group);
  void endGroup(bool isComplete);

  /// The fields of a Touching. Built in place, it is several times cheaper than one that is copied.
  void touch(Storage* storage, uint64_t position, uint64_t value, SiteId site, uint16_t item, uint16_t size) {
    log_.emplace_back(storage, position, value, site, item, size);
    if (isInOrder_ || item == Stamp::kCopier || log_.size() == kMaxLog) judgeLog();
  }
  void barrier(uint32_t fences);
  void subGroupBarrier(uint32_t item, uint32_t fences);
  void fence(uint32_t item, SiteId site);

  /// The copy's accesses follow, as those of Stamp::kCopier.
  void beginAsyncCopy(uint64_t event);
  void endAsyncCopy() { ++time_; }
  void waitFor(uint64_t event);

 private:
  static constexpr size_t kMaxLog = size_t{1} << 18;

  /// When the last barrier was, and the last with the global fence and with the local one.
  struct Barriers {
    uint32_t any = 0;
    std::array<uint32_t, 2> fenced{};

    void pass(uint32_t time, uint32_t fences);
  };

  struct GroupStart {
    uint32_t time;
    Size3 group;
  };

  struct Cell {
    GroupShadow& shadow;
    GroupShadow::Block& block;
    unsigned index;
  };

  void startOrders();
  void judgeLog();
  void sortLog();
  void judge(const Touching& touching);
  void judgeCell(const Cell& cell, Role role, Stamp now, uint32_t value);
  void remember(const Cell& cell, Role role, Stamp now, uint32_t value);
  bool isRace(const Cell& cell, Role earlierRole, Stamp earlier, Role role, Stamp now, uint32_t value) const;
  bool isLostUpdate(const Cell& cell, Stamp earlier, Stamp now) const;
  bool isFenced(Stamp earlier, uint32_t item, bool isLocal) const;
  bool isOrdered(Stamp earlier, uint32_t item, bool isLocal) const;
  bool isReleased(Stamp earlier, uint32_t item, size_t order) const;
  bool isInScope(Stamp earlier, Stamp now) const;
  void report(const Cell& cell, Stamp earlier, Stamp now);
  void handOverGroup();
  std::vector<GroupStart>::const_iterator groupAt(uint32_t time) const;
  Party partyOf(Stamp stamp) const;
  uint32_t subGroupOf(uint32_t item) const { return item >> subGroupShift_; }

  const compiler::CheckPlan& plan_;
  const LaunchObjects& objects_;
  const NDRange& range_;
  const bool isInOrder_;
  const bool hasNarrowAtomics_;
  const unsigned subGroupShift_;
  ProblemList& problems_;

  std::vector<Touching> log_;
  std::vector<Touching> sorted_;
  bool hasSubGroupBarriers_ = false;  ///< In the log.
  GroupShadow local_;
  GroupShadow global_;

  uint32_t time_ = 0;               ///< It advances at each event that may order accesses.
  std::vector<GroupStart> groups_;  ///< The present one last, and the others only in a launch that runs in order.
  std::vector<uint64_t> itemIds_;   ///< The present group's global linear ids.
  Barriers barriers_;
  std::vector<Barriers> subGroupBarriers_;
  std::vector<std::pair<uint32_t, uint64_t>> pendingCopies_;  ///< The time and the event of each.
  /// Empty unless the launch synchronises. The first takes a fence with any flags, and serves global or local memory
  /// too if no fence lacks its flag.
  std::vector<SyncOrder> orders_;
  std::array<size_t, 2> orderOf_{};  ///< Of global and of local memory.
};

/// A race as it is reported: at the read if there is one, else at the later of the two sites.
Problem raceBetween(Party a, Party b, const Storage& storage, uint64_t cell, const compiler::CheckPlan& plan,
                    const LaunchObjects& objects);

}  // namespace clscope::runtime
