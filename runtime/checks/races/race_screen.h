#pragma once

#include "runtime/checks/checked_launch.h"
#include "runtime/checks/lane_accesses.h"
#include "runtime/checks/races/screen_tags.h"

namespace clscope::runtime {

/// Shows that the groups which one worker runs have no race, at a cost of a few vector instructions for each access.
/// Where it cannot, it raises a doubt in the storage's summary, for a second run to settle.
class RaceScreen {
 public:
  using Tag = ScreenPages::Tag;
  using Plane = ScreenPages::Plane;

  /// An object in a screened storage.
  struct Target {
    ScreenPages* pages = nullptr;
    const ScreenClock* clock = nullptr;
    ScreenSummary* summary = nullptr;
    uint64_t base = 0;  ///< In the storage, of offset 0.
    unsigned cellShift = 0;
    bool isWrittenOnce = false;
    bool needsNothingElse = false;  ///< Neither values nor a footprint are kept.

    uint64_t cellAt(uint64_t offset) const { return (base + offset) >> cellShift; }
    void note(Doubt doubt) const {
      if (doubt.needed != Scrutiny::None) [[unlikely]] {
        summary->note(doubt);
      }
    }
  };

  explicit RaceScreen(const CheckedLaunch& launch);

  void beginGroup(uint64_t accessesSoFar);
  void barrier(uint32_t fences);
  /// Hands what is left to the summaries.
  void flush();

  /// Whether touch() is all that an access to the object needs.
  bool suffices(ObjectId object) const { return object < targets_.size() && targets_[object].needsNothingElse; }
  /// The object is in a screened storage. Gives how many lanes took part.
  unsigned touch(const LaneAccesses& lanes) {
    return planes_[lanes.site] == kExcused ? 0 : touchLanes_(targets_[lanes.object], planes_[lanes.site], lanes);
  }
  /// The same for one work-item, if suffices().
  [[gnu::always_inline]] void touch(SiteId site, uint32_t item, ObjectId object, uint64_t offset, uint64_t size) {
    if (planes_[site] == kExcused) return;
    const Target& target = targets_[object];
    const uint64_t first = target.cellAt(offset);
    const uint64_t end = target.cellAt(offset + size);
    if (target.isWrittenOnce) return target.note(markWritten(*target.pages, first, end) ? kWrittenTwice : Doubt{});
    Tagger<Tag> tagger(*target.clock, *target.pages, planes_[site]);
    for (uint64_t cell = first; cell < end; ++cell)
      tagger.touch(target.pages->at(cell), target.clock->tagOf(item), true);
    target.note(tagger.doubt());
  }

 private:
  static constexpr Plane kExcused = Plane::PlaneCount;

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
  unsigned (*const touchLanes_)(const Target&, Plane, const LaneAccesses&);
  std::vector<Plane> planes_;    ///< By site.
  std::vector<Target> targets_;  ///< By object.
  std::vector<Shadow> shadows_;
  size_t mostBytes_ = 0;
  uint64_t accessesAtFlush_ = 0;
};

}  // namespace clscope::runtime
