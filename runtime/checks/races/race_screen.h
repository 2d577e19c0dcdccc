#pragma once

#include "runtime/checks/checked_launch.h"
#include "runtime/checks/races/screen_lanes.h"

namespace clscope::runtime {

/// Shows that the groups which one worker runs have no race, at a cost of a few vector instructions for each access.
/// Where it cannot, it raises a doubt in the storage's summary, for a second run to settle.
class RaceScreen {
 public:
  explicit RaceScreen(const CheckedLaunch& launch);

  void beginGroup(uint64_t accessesSoFar);
  void barrier(uint32_t fences);
  /// Hands what is left to the summaries.
  void flush();

  /// Whether touch() is all that an access to the object needs.
  bool suffices(ObjectId object) const { return object < objects_.size() && objects_[object].needsNothingElse; }
  /// The object is in a screened storage. Gives how many lanes took part.
  unsigned touch(const LaneAccesses& lanes) {
    if (planes_[lanes.site] == kExcused) return 0;
    const ScreenTarget& target = objects_[lanes.object].targets[planes_[lanes.site]];
    return target.touchLanes(target, lanes);
  }
  /// The same for one work-item, if suffices().
  [[gnu::always_inline]] void touch(SiteId site, uint32_t item, ObjectId object, uint64_t offset, uint64_t size) {
    if (planes_[site] == kExcused) return;
    const ScreenTarget& target = objects_[object].targets[planes_[site]];
    target.touchBytes(target, item, offset, size);
  }

 private:
  using Tag = ScreenPages::Tag;
  using Plane = ScreenPages::Plane;
  static constexpr Plane kExcused = Plane::PlaneCount;

  struct Object {
    std::array<ScreenTarget, Plane::Atomic + 1> targets;  ///< By the site's plane.
    bool needsNothingElse = false;                        ///< Neither values nor a footprint are kept.
  };

  struct Shadow {
    const Storage* storage;
    ScreenPages pages;
    ScreenClock clock;

    /// What a page would take if each of its cells had a whole tag.
    size_t tagBytesPerPage() const;
    void flush();
  };

  void advance(Shadow& shadow) const;
  bool shouldFlush(uint64_t accesses) const;

  const Tag tagsPerPhase_;
  std::vector<Plane> planes_;  ///< By site.
  std::vector<Object> objects_;
  std::vector<Shadow> shadows_;
  size_t mostBytes_ = 0;
  uint64_t accessesAtFlush_ = 0;
};

}  // namespace clscope::runtime
