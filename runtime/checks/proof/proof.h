#pragma once

#include "runtime/checks/proof/group_overlap.h"
#include "runtime/checks/proof/proof_order.h"

namespace clscope::runtime {

/// What holds for a launch whatever its buffers contain.
struct Proof {
  /// By site: an access stays inside its object and is aligned, or a loop is short.
  std::vector<bool> isSafe;
  /// By object: only bytes that were stored to are read from this local or private one, unless there is a race.
  std::vector<bool> readsOnlyWritten;
  /// These two by storage. A footprint is set where it was asked for and is known exactly.
  std::vector<bool> isRaceFree;
  std::vector<std::optional<Footprint>> footprints;
};

/// Evaluates the kernel's access pattern for this launch, or recalls the proof of an earlier launch that it cannot tell
/// from this one. `wantsFootprint` is by storage; ProofOrder::givesFootprints asks for the others' where they cost
/// little.
std::pair<std::shared_ptr<const Proof>, ProofOutcome> prove(const compiler::CheckPlan& plan,
                                                            const LaunchObjects& objects, const NDRange& range,
                                                            const abi::LaunchHeader& launchBlock,
                                                            const std::vector<bool>& wantsFootprint, ProofOrder order);

}  // namespace clscope::runtime
