#pragma once

#include <mutex>
#include <optional>
#include <span>

#include "runtime/checks/races/scrutiny.h"
#include "runtime/nd_range.h"

namespace clscope::runtime {

class WorkerChecks;

/// What a kernel's launches have shown about the quickest way to find its races. It changes no finding. Thread-safe.
class RaceExperience {
 public:
  RaceSearch searchFor(const NDRange& range) const;
  void noteAccesses(std::span<WorkerChecks* const> workers);
  void noteDoubts(const RaceSearch& doubts);

 private:
  mutable std::mutex mutex_;
  std::vector<Scrutiny> byStorage_;
  std::optional<uint64_t> accesses_;  ///< The most that a launch has watched of late.
};

}  // namespace clscope::runtime
