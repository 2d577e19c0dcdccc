// The screen's loops over the lanes of a vector. Each is compiled for every kind of site and set of planes.
#pragma once

#include "runtime/checks/lane_accesses.h"
#include "runtime/checks/races/screen_pages.h"
#include "runtime/checks/races/screen_tags.h"

namespace clscope::runtime {

/// How one kind of access to one object is screened.
struct ScreenTarget {
  /// Gives how many lanes took part.
  unsigned (*touchLanes)(const ScreenTarget&, const LaneAccesses&) = nullptr;
  /// For one work-item. Null where the values are kept.
  void (*touchBytes)(const ScreenTarget&, uint32_t item, uint64_t offset, uint64_t size) = nullptr;
  ScreenPages* pages = nullptr;
  const ScreenClock* clock = nullptr;
  ScreenSummary* summary = nullptr;
  uint64_t base = 0;  ///< In the storage, of offset 0.
  unsigned cellShift = 0;
  ScreenPages::Planes planes;

  uint64_t cellAt(uint64_t offset) const { return (base + offset) >> cellShift; }
};

ScreenTarget screenTargetFor(const LaunchObject& object, ScreenPages::Plane own, ScreenPages& pages,
                             const ScreenClock& clock);

}  // namespace clscope::runtime
