#pragma once

#include "compiler/vectorise/shape_analysis.h"

namespace clscope::compiler {

/// Which values of a normalised kernel are the same for all work-items of a group.
class GroupShapes {
 public:
  /// With `distrustsMemory`, work-items may read different values from one address, as they can in a race.
  GroupShapes(llvm::Function& entry, bool distrustsMemory);

  const ShapeAnalysis& shapes() const { return *shapes_; }
  /// Whether all work-items are proved to reach the same barriers in the same order.
  bool hasConvergentBarriers() const { return isConvergent_; }

 private:
  ControlTree tree_;
  std::optional<ShapeAnalysis> shapes_;
  bool isConvergent_;
};

/// Rewrites `p += step`, in a loop with a barrier and with a step that the group shares, as the first `p` plus the
/// sum of the steps. Kept across the barrier for each work-item, `p` would lose its stride.
void separateSharedSteps(llvm::Function& entry, bool distrustsMemory);

}  // namespace clscope::compiler
