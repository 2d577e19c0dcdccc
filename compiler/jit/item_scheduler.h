#pragma once

#include <functional>
#include <span>

#include "compiler/abi.h"
#include "compiler/prepared_kernel.h"
#include "compiler/sub_group_turns.h"

namespace clscope::compiler {

/// Runs a group whose sub-groups may each be at a barrier of their own, one work-item and one region at a time.
class ItemScheduler {
 public:
  /// Runs a work-item through a region, and sets its entry in `nextRegions`. False if it abandoned the group.
  using Step = std::function<bool(uint32_t item, uint32_t region, uint64_t meetingMask)>;

  /// Region `b + 1` follows the barrier `sites[siteIndices[b]]`.
  ItemScheduler(std::span<const BarrierSite> sites, std::span<const uint32_t> siteIndices,
                std::span<uint32_t> nextRegions, Step step);

  abi::GroupEnd run(uint32_t subGroupSize);

 private:
  bool passSubGroupBarriers(uint32_t first, uint32_t end);
  bool releaseYielding(uint32_t first, uint32_t end);
  bool release(uint32_t first, uint64_t lanes);
  Waiting waitingBefore(uint32_t region) const;
  bool yieldsBefore(uint32_t region) const { return waitingBefore(region).kind == BarrierSite::Kind::Yield; }

  std::span<const BarrierSite> sites_;
  std::span<const uint32_t> siteIndices_;
  std::span<uint32_t> next_;
  Step step_;
};

}  // namespace clscope::compiler
