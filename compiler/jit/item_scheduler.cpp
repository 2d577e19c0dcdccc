#include "compiler/jit/item_scheduler.h"

#include <algorithm>
#include <bit>

namespace clscope::compiler {

using abi::GroupEnd;

ItemScheduler::ItemScheduler(std::span<const BarrierSite> sites, std::span<const uint32_t> siteIndices,
                             std::span<uint32_t> nextRegions, Step step)
    : sites_(sites), siteIndices_(siteIndices), next_(nextRegions), step_(std::move(step)) {}

GroupEnd ItemScheduler::run(uint32_t subGroupSize) {
  const auto items = static_cast<uint32_t>(next_.size());
  std::ranges::fill(next_, 0);
  for (bool afterYield = false; afterYield || next_.front() != abi::kReturned;) {
    for (uint32_t first = 0; first < items; first += subGroupSize) {
      const uint32_t end = std::min(items, first + subGroupSize);
      const bool goesOn =
          afterYield ? releaseYielding(first, end) : release(first, ~uint64_t{0} >> (64 - (end - first)));
      if (!goesOn || !passSubGroupBarriers(first, end)) return GroupEnd::Abandoned;
    }
    afterYield = std::ranges::any_of(next_, [&](uint32_t region) { return yieldsBefore(region); });
    if (!afterYield && !std::equal(next_.begin() + 1, next_.end(), next_.begin())) return GroupEnd::Diverged;
  }
  return GroupEnd::Finished;
}

/// Runs a sub-group on for as long as it needs no other. False if it abandoned the group.
bool ItemScheduler::passSubGroupBarriers(uint32_t first, uint32_t end) {
  const auto waitingOf = [&](uint32_t lane) { return waitingBefore(next_[first + lane]); };
  while (const uint64_t lanes = lanesToRelease(end - first, waitingOf)) {
    if (!release(first, lanes)) return false;
  }
  return true;
}

bool ItemScheduler::releaseYielding(uint32_t first, uint32_t end) {
  for (uint32_t item = first; item < end; ++item) {
    if (yieldsBefore(next_[item]) && !step_(item, next_[item], 0)) return false;
  }
  return true;
}

bool ItemScheduler::release(uint32_t first, uint64_t lanes) {
  for (uint64_t left = lanes; left != 0; left &= left - 1) {
    const uint32_t item = first + std::countr_zero(left);
    if (!step_(item, next_[item], lanes)) return false;
  }
  return true;
}

Waiting ItemScheduler::waitingBefore(uint32_t region) const {
  if (region == abi::kReturned) return {region, region, std::nullopt};
  const uint32_t site = siteIndices_[region - 1];
  return {region, site, sites_[site].kind};
}

}  // namespace clscope::compiler
