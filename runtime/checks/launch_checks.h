#pragma once

#include <memory>
#include <optional>
#include <span>

#include "compiler/abi.h"
#include "compiler/prepared_kernel.h"
#include "runtime/checks/races/scrutiny.h"
#include "runtime/findings/finding.h"
#include "runtime/launch/launch.h"

namespace clscope::runtime {

class GroupMonitor;
class LaunchChecks;
struct CheckedLaunch;
struct Problem;

/// The checks' state on one worker thread, for one launch.
class WorkerChecks {
 public:
  /// Fills the checks' fields of the group block. `localMemory` spans all of it, local arguments too.
  WorkerChecks(LaunchChecks& launch, abi::GroupHeader& groupBlock, std::span<std::byte> localMemory);
  ~WorkerChecks();

  /// The group block already holds the group's id and size.
  void beginGroup();
  /// `stops` is abi::GroupFrame::stops.
  void endGroup(abi::GroupEnd end, std::span<const uint32_t> stops);

  /// Grows when a fault first shows at a site, before the access happens. In debuggable code that holds for races too.
  size_t problemCount() const;
  Finding describeProblem(size_t index) const;
  /// One byte for each of local memory's, in which a set bit stands for a written one. Empty if that is not tracked.
  std::span<uint8_t> writtenLocalMemory() const;

  /// How many accesses were watched one by one.
  uint64_t accessCount() const;

  GroupMonitor& monitor() const { return *monitor_; }

 private:
  std::unique_ptr<GroupMonitor> monitor_;
};

/// The checks' state for one launch of an instrumented kernel.
class LaunchChecks {
 public:
  /// Fills the checks' fields of the launch block, whose header and arguments are already set.
  LaunchChecks(const Launch& launch, const NDRange& range, const compiler::PreparedKernel& kernel,
               abi::LaunchHeader& launchBlock, const RaceSearch& search);
  ~LaunchChecks();

  /// Whether the launch must run on one worker, one work-item at a time.
  bool needsOrder() const;

  ProofOutcome proofOutcome() const;
  uint64_t bytesSavedOnTouch() const;
  /// False when the launch is proved to have no race.
  bool watchesRaces() const;
  bool detectsRacesExactly() const;
  /// For debuggable code, which allows no proof of its own. Call it before there is a worker.
  void ruleOutRaces(abi::LaunchHeader& launchBlock);

  /// Call it after the launch has run. Gives what a second run must look for, if the screen left a doubt.
  std::optional<RaceSearch> doubts(std::span<WorkerChecks* const> workers) const;
  /// The launch as it was before it ran, on memory of its own. Only the last one is free of a further copy.
  Launch copyForSecondRun(bool isLast);
  /// Takes over what a second run has found.
  void adopt(const LaunchChecks& again, std::span<WorkerChecks* const> itsWorkers);
  /// Where an exact search would take long, gives the same for the first groups alone.
  std::optional<RaceSearch> searchInFirstGroups(RaceSearch search, std::span<WorkerChecks* const> workers) const;
  /// Once that is adopted: where it found races, the whole launch need only be screened for those of other lines.
  void screenForOtherRaces(RaceSearch& search);
  /// Where atomics steer the kernel, gives the run that names the adopted races' work-items the same each time, once.
  std::optional<RaceSearch> searchInOrder();

  /// Merges what the workers saw, updates the buffers' shadows and fills in result.footprint.
  std::vector<Finding> finish(std::span<WorkerChecks* const> workers, LaunchResult& result);
  /// Call it after finish().
  void noteKnownRaces(RaceSearch& next) const;

 private:
  friend class WorkerChecks;

  std::unique_ptr<CheckedLaunch> state_;
  std::vector<Problem> adopted_;
  std::set<uint32_t> racingSites_;
  bool hasRunInOrder_ = false;
};

/// The host functions that instrumented code calls. Their first argument is the Worker, whose checks() they use.
std::span<const abi::HostFunction> checkHostFunctions();

}  // namespace clscope::runtime
