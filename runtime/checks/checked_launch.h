#pragma once

#include <set>

#include "runtime/checks/launch_objects.h"
#include "runtime/checks/proof/proof.h"
#include "runtime/launch/backup.h"

namespace clscope::runtime {

/// What the checks decide before a launch starts, and all of its workers share.
struct CheckedLaunch {
  /// Turns on the checks that it cannot prove needless, and gives them their shadows.
  CheckedLaunch(const Launch& launch, const NDRange& range, const compiler::PreparedKernel& kernel,
                abi::LaunchHeader& launchBlock, const RaceSearch& search);

  void ruleOutRaces(abi::LaunchHeader& launchBlock);
  bool mayRunAgain() const { return screensRaces || hasExcuses(); }
  bool hasExcuses() const { return !excusedSites.empty() || !accusedSites.empty(); }

  const Launch& launch;
  const NDRange& range;  ///< As it runs, which may be in other groups than the launch's.
  const compiler::PreparedKernel& kernel;
  const compiler::CheckPlan& plan;
  LaunchObjects objects;
  std::shared_ptr<const Proof> proof;
  ProofOutcome proofOutcome;
  bool givesProvedFootprint = false;

  std::vector<bool> isShadowed;  ///< By object.
  bool shadowsLocalMemory = false;
  std::set<SiteId> excusedSites;  ///< Those that the screen passes over.
  std::set<SiteId> accusedSites;  ///< Those that it takes for atomics, so that they race only with the rest.
  std::list<Backup> backups;      ///< For a second run.
  bool screensRaces = false;
  bool detectsRaces = false;  ///< Exactly.
  /// Whether work-items run one at a time, in the interpreter's order.
  bool isInOrder = false;
};

}  // namespace clscope::runtime
