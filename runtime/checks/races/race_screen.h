#pragma once

#include "runtime/checks/lane_accesses.h"
#include "runtime/checks/races/screen_pages.h"

namespace clscope::runtime {

/// Shows that the groups which one worker runs have no race, at a cost of a few vector instructions for each access.
///
/// Each cell has a tag for its reader, its writer and its atomic user. A tag names a work-item and a phase, which is
/// the time between two barriers, and tags only grow. So one comparison tells whether a barrier of this group has
/// ordered an earlier access. Anything else raises a doubt in the storage's summary, for a second run to settle.
class RaceScreen {
 public:
  using Tag = ScreenPages::Tag;

  /// The tags that the present phase of one address space gives out follow `phase`, which itself stands for several
  /// work-items. Those from `group` up to it are ordered before the present, and lower ones are other groups'.
  struct Clock {
    Tag group = 0;
    Tag phase = 1;
  };

  RaceScreen(const compiler::CheckPlan& plan, const LaunchObjects& objects, uint64_t groupItems);

  void beginGroup(uint64_t accessesSoFar);
  void barrier(uint32_t fences);
  /// The object's storage is a screened one.
  void touch(const LaunchObject& object, const LaneAccesses& lanes);
  /// Hands what is left to the summaries.
  void flush();

 private:
  void advance(bool isLocal);
  void flush(bool isLocal);
  bool shouldFlush(uint64_t accesses) const;

  const compiler::CheckPlan& plan_;
  const Tag tagsPerPhase_;
  std::vector<const Storage*> screened_;
  std::vector<ScreenPages> pages_;  ///< By storage.
  std::array<Clock, 2> clocks_;     ///< By Storage::isLocal.
  size_t mostBytes_ = 0;
  uint64_t accessesAtFlush_ = 0;
};

}  // namespace clscope::runtime
