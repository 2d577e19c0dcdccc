#include "compiler/jit/item_scheduler.h"

#include <algorithm>
#include <optional>

namespace clscope::compiler {

using abi::GroupEnd;
using Kind = BarrierSite::Kind;

ItemScheduler::ItemScheduler(std::span<const BarrierSite> sites, std::span<const uint32_t> siteIndices,
                             std::span<uint32_t> nextRegions, Step step)
    : sites_(sites), siteIndices_(siteIndices), next_(nextRegions), step_(std::move(step)) {}

GroupEnd ItemScheduler::run(uint32_t subGroupSize) {
  const auto items = static_cast<uint32_t>(next_.size());
  std::ranges::fill(next_, 0);
  while (next_.front() != abi::kReturned) {
    for (uint32_t first = 0; first < items; first += subGroupSize) {
      const GroupEnd end = runSubGroup(first, std::min(items, first + subGroupSize));
      if (end != GroupEnd::Finished) return end;
    }
    if (!allAgree(0, items)) return GroupEnd::Diverged;
  }
  return GroupEnd::Finished;
}

/// Runs it from one work-group barrier until all of its work-items are at another, or have returned.
GroupEnd ItemScheduler::runSubGroup(uint32_t first, uint32_t end) {
  const auto members = next_.subspan(first, end - first);
  for (uint32_t region = members.front();;) {
    if (!release(first, end, region)) return GroupEnd::Abandoned;
    std::optional<uint32_t> meeting;
    for (const uint32_t next : members) {
      if (waitsAt(next, Kind::SubGroupMeet) && (!meeting || siteBefore(next) < siteBefore(*meeting))) meeting = next;
    }
    if (!meeting) {
      if (std::ranges::none_of(members, [&](uint32_t next) { return waitsAt(next, Kind::SubGroup); }))
        return GroupEnd::Finished;
      if (!allAgree(first, end)) return GroupEnd::Diverged;
    }
    region = meeting.value_or(members.front());
  }
}

bool ItemScheduler::release(uint32_t first, uint32_t end, uint32_t region) {
  uint64_t mask = 0;
  for (uint32_t item = first; item < end; ++item) mask |= uint64_t{next_[item] == region} << (item - first);
  for (uint32_t item = first; item < end; ++item) {
    if ((mask >> (item - first) & 1) != 0 && !step_(item, region, mask)) return false;
  }
  return true;
}

bool ItemScheduler::waitsAt(uint32_t region, Kind kind) const {
  return region != abi::kReturned && sites_[siteBefore(region)].kind == kind;
}

bool ItemScheduler::allAgree(uint32_t first, uint32_t end) const {
  return std::equal(next_.begin() + first + 1, next_.begin() + end, next_.begin() + first);
}

}  // namespace clscope::compiler
