#pragma once

namespace clscope::runtime {

/// What a launch is asked to do about its proof.
struct ProofOrder {
  bool givesFootprints = true;  ///< Whether Launch::wantsProvedFootprint is heeded.
  bool mayBeSkipped = false;    ///< It is then made only for a launch that keeps recurring.
};

struct ProofOutcome {
  double seconds = 0;  ///< 0 unless it was made for this launch.
  bool isSkipped = false;
};

}  // namespace clscope::runtime
