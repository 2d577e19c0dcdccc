#pragma once

namespace clscope::runtime {

/// What a launch is asked to do about its proof.
struct ProofOrder {
  bool givesFootprints = true;  ///< Whether Launch::wantsProvedFootprint is heeded.
  unsigned skips = 0;           ///< So many launches that it cannot tell apart go without it first.
};

struct ProofOutcome {
  double seconds = 0;  ///< 0 unless it was made for this launch.
  bool isSkipped = false;
};

}  // namespace clscope::runtime
