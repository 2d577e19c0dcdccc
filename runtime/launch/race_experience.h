#pragma once

#include <mutex>
#include <optional>

#include "runtime/checks/races/scrutiny.h"
#include "runtime/nd_range.h"

namespace clscope::runtime {

class Execution;

/// What a kernel's launches have shown about the quickest way to find its races. Thread-safe.
class RaceExperience {
 public:
  RaceSearch searchFor(const NDRange& range) const;
  void noteDoubts(const RaceSearch& doubts);
  void noteLaunch(const Execution& finished);

 private:
  mutable std::mutex mutex_;
  RaceSearch next_{.others = {Scrutiny::ScreenOnce, KnownRace::Unasked}};
  uint64_t timesForgotten_ = 0;         ///< When the racing sites were noted. Forgotten races must be found again.
  std::optional<uint64_t> cheapBytes_;  ///< What the accesses of the busiest launch of late would pay for.
};

}  // namespace clscope::runtime
