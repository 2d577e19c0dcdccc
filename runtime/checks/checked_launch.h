#pragma once

#include "runtime/checks/launch_objects.h"
#include "runtime/checks/proof/proof.h"

namespace clscope::runtime {

/// What the checks decide before a launch starts, and all of its workers share.
struct CheckedLaunch {
  /// Turns on the checks that it cannot prove needless, and gives them their shadows.
  CheckedLaunch(const Launch& launch, const compiler::PreparedKernel& kernel, abi::LaunchHeader& launchBlock);

  void ruleOutRaces(abi::LaunchHeader& launchBlock);

  const Launch& launch;
  const compiler::PreparedKernel& kernel;
  const compiler::CheckPlan& plan;
  LaunchObjects objects;
  std::shared_ptr<const Proof> proof;

  /// Set if the launch is watched for races, and could spare later ones that.
  std::optional<uint64_t> fingerprint;

  std::vector<bool> isShadowed;  ///< By object.
  bool shadowsLocalMemory = false;
  bool watchesRaces = false;
  /// Whether work-items run one at a time, in the interpreter's order.
  bool isInOrder = false;
};

}  // namespace clscope::runtime
