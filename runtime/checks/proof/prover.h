#pragma once

#include "runtime/checks/proof/pattern_runner.h"
#include "runtime/checks/proof/proof.h"

namespace clscope::runtime {

/// What a proof is about.
struct ProofSubject {
  const compiler::CheckPlan& plan;
  const LaunchObjects& objects;
  const NDRange& range;
  LaunchFields fields;
  const std::vector<bool>& wantsFootprint;  ///< By storage.
};

struct ProofAttempt {
  Proof proof;
  bool mayImprove = false;  ///< Whether a thorough one might free more memory from the search for races.
};

Proof proofOfNothing(const ProofSubject& subject);
ProofAttempt attemptProof(const ProofSubject& subject, bool isThorough, bool wantsCheapFootprints);

}  // namespace clscope::runtime
