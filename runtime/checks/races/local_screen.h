#pragma once

#include <span>
#include <vector>

#include "runtime/checks/launch_objects.h"

namespace clscope::runtime {

/// Up to eight bytes that a work-item touches.
struct Touching {
  Storage* storage;  ///< Null for a sub-group's barrier, whose fence flags are the value.
  uint64_t position;
  uint64_t value;  ///< What a plain write stores, or whether a compare-and-swap swapped.
  SiteId site;
  uint16_t item;
  uint16_t size;
};

/// A quick look at all accesses to local memory between two barriers. Nearly always it finds that each cell that is
/// written belongs to one work-item, and then nobody needs to know who did what.
class LocalScreen {
 public:
  LocalScreen(const compiler::CheckPlan& plan, const LaunchObjects& objects);

  bool isHarmless(std::span<const Touching> log);

 private:
  const compiler::CheckPlan& plan_;
  /// By storage and cell: the round in which it was last written, and by whom.
  std::vector<std::vector<uint64_t>> owners_;
  uint64_t round_ = 0;
};

}  // namespace clscope::runtime
