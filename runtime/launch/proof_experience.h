#pragma once

#include <cstdint>
#include <mutex>

#include "runtime/checks/proof/proof_order.h"

namespace clscope::runtime {

/// Whether proofs pay for one kernel. Where an argument changes with each launch, each needs a proof of its own, which
/// can take far longer than the checks that it saves. Thread-safe.
class ProofExperience {
 public:
  ProofOrder orderFor(uint64_t items) const;
  /// `seconds` is for all of the launch but compiling. `isTypical` is false if later ones will run in a faster tier.
  void noteLaunch(ProofOutcome outcome, uint64_t items, double seconds, bool isTypical);
  /// For a kernel that needs the exact search for races without a proof: one long launch would lose more than all save.
  void neverSkip();

 private:
  mutable std::mutex mutex_;
  bool maySkip_ = true;
  unsigned proofs_ = 0;
  uint64_t skips_ = 0;
  unsigned skipsInARow_ = 0;
  double provingSeconds_ = 0;  ///< For all of them.
  double lastProofSeconds_ = 0;
  double provedSecondsPerItem_ = 0;  ///< Without the proof itself.
  double unprovedSecondsPerItem_ = 0;
  double lastUnprovedSecondsPerItem_ = 0;
};

}  // namespace clscope::runtime
