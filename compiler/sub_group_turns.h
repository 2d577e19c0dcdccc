// The order in which a sub-group's work-items pass its barriers. Both engines follow it, and so give the same results.
#pragma once

#include <cstdint>
#include <optional>

#include "compiler/prepared_kernel.h"

namespace clscope::compiler {

/// Where a work-item has stopped.
struct Waiting {
  uint32_t place;  ///< Work-items go on together only from the same place.
  uint32_t site;   ///< Of the barrier there. Optimisation may have made several places of one site.
  std::optional<BarrierSite::Kind> kind;  ///< Nothing once it has returned.
};

/// The lanes that go on next, as a mask: those at the first meeting in the kernel's text, or else all, if they are at
/// one sub-group barrier. None if the sub-group yields, needs the rest of its group, or has diverged.
uint64_t lanesToRelease(uint32_t laneCount, const auto& waitingOf) {
  using Kind = BarrierSite::Kind;
  std::optional<Waiting> meeting;
  for (uint32_t lane = 0; lane < laneCount; ++lane) {
    const Waiting waiting = waitingOf(lane);
    if (waiting.kind == Kind::Yield) return 0;
    if (waiting.kind == Kind::SubGroupMeet && (!meeting || waiting.site < meeting->site)) meeting = waiting;
  }
  const Waiting chosen = meeting.value_or(waitingOf(0));
  if (!meeting && chosen.kind != Kind::SubGroup) return 0;
  uint64_t lanes = 0;
  for (uint32_t lane = 0; lane < laneCount; ++lane) {
    const bool isThere = waitingOf(lane).place == chosen.place;
    if (!isThere && !meeting) return 0;
    lanes |= uint64_t{isThere} << lane;
  }
  return lanes;
}

}  // namespace clscope::compiler
