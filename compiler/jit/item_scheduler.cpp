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
  for (bool afterYield = false; afterYield || next_.front() != abi::kReturned;) {
    for (uint32_t first = 0; first < items; first += subGroupSize) {
      const uint32_t end = std::min(items, first + subGroupSize);
      const bool goesOn = afterYield ? releaseYielding(first, end) : release(first, end, next_[first]);
      if (!goesOn || !passSubGroupBarriers(first, end)) return GroupEnd::Abandoned;
    }
    afterYield = anyWaitsAt(0, items, Kind::Yield);
    if (!afterYield && !allAgree(0, items)) return GroupEnd::Diverged;
  }
  return GroupEnd::Finished;
}

/// Runs a sub-group on for as long as it needs no other. False if it abandoned the group.
bool ItemScheduler::passSubGroupBarriers(uint32_t first, uint32_t end) {
  while (!anyWaitsAt(first, end, Kind::Yield)) {
    std::optional<uint32_t> region;
    for (const uint32_t next : next_.subspan(first, end - first)) {
      if (waitsAt(next, Kind::SubGroupMeet) && (!region || siteBefore(next) < siteBefore(*region))) region = next;
    }
    if (!region && waitsAt(next_[first], Kind::SubGroup) && allAgree(first, end)) region = next_[first];
    if (!region) break;
    if (!release(first, end, *region)) return false;
  }
  return true;
}

bool ItemScheduler::releaseYielding(uint32_t first, uint32_t end) {
  for (uint32_t item = first; item < end; ++item) {
    if (waitsAt(next_[item], Kind::Yield) && !step_(item, next_[item], 0)) return false;
  }
  return true;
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

bool ItemScheduler::anyWaitsAt(uint32_t first, uint32_t end, Kind kind) const {
  return std::ranges::any_of(next_.subspan(first, end - first), [&](uint32_t next) { return waitsAt(next, kind); });
}

bool ItemScheduler::allAgree(uint32_t first, uint32_t end) const {
  return std::equal(next_.begin() + first + 1, next_.begin() + end, next_.begin() + first);
}

}  // namespace clscope::compiler
