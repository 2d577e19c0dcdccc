#pragma once

#include "debugger/timeline/event.h"
#include "runtime/nd_range.h"

namespace clscope::debugger {

/// A work-item by its linear ids.
struct ItemIndex {
  uint64_t group;
  uint32_t item;

  static ItemIndex of(const runtime::WorkItem& workItem, const runtime::NDRange& range) {
    return {runtime::linearIndex(workItem.group, range.groupCount()),
            static_cast<uint32_t>(runtime::linearIndex(workItem.local, range.groupSize(workItem.group)))};
  }

  auto operator<=>(const ItemIndex&) const = default;
};

/// What the user looks at: a work-item at a moment.
struct Position {
  Moment when;
  uint32_t item = 0;
  PlaceId place = 0;

  static Position of(const Event& event) { return {event.when, event.item, event.place}; }
  ItemIndex index() const { return {when.group, item}; }
};

}  // namespace clscope::debugger
