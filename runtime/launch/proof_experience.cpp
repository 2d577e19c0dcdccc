#include "runtime/launch/proof_experience.h"

#include <algorithm>
#include <utility>

#include "runtime/launch/tuner.h"

namespace clscope::runtime {
namespace {

/// These still wait for the proof that launches share, or make it.
constexpr unsigned kUntypicalSkips = 5;

}  // namespace

ProofOrder ProofExperience::orderFor(uint64_t items) const {
  // A count, where a time would make findings depend on the machine.
  constexpr unsigned kProofsWithFootprints = 32;
  constexpr double kLeastSlowdown = 1.5;
  // What a proof costs may change as the arguments do.
  constexpr unsigned kMostSkipsInARow = 128;
  const std::scoped_lock lock(mutex_);
  if (proofs_ < kProofsWithFootprints) return {};
  // A launch without a proof needs machine code of its own.
  const bool isWorthCompiling = provingSeconds_ > kLeastSecondsToCompile;
  const bool knowsCost = proofs_ > kProofsWithFootprints && skipsInARow_ < kMostSkipsInARow;
  if (!maySkip_ || !isWorthCompiling || !knowsCost) return {.givesFootprints = false};
  const bool isRunShort = provedSecondsPerItem_ * static_cast<double>(items) < 2 * lastProofSeconds_;
  if (skips_ <= kUntypicalSkips) return {.givesFootprints = false, .skips = isRunShort ? 1U : 0U};
  const double unproved = std::max(unprovedSecondsPerItem_, kLeastSlowdown * provedSecondsPerItem_);
  const double saving = (unproved - provedSecondsPerItem_) * static_cast<double>(items);
  const double skips = lastProofSeconds_ / std::max(saving, lastProofSeconds_ / kMostSkipsInARow);
  return {.givesFootprints = false, .skips = static_cast<unsigned>(skips)};
}

void ProofExperience::neverSkip() {
  const std::scoped_lock lock(mutex_);
  maySkip_ = false;
}

void ProofExperience::noteLaunch(ProofOutcome outcome, uint64_t items, double seconds, bool isTypical) {
  // Of the time that proofs take, this much goes into trying again without one.
  constexpr double kShareOfRetries = 0.03;
  const auto perItem = [&](double whole) { return whole / static_cast<double>(items); };
  const std::scoped_lock lock(mutex_);
  if (outcome.seconds > 0) {
    ++proofs_;
    skipsInARow_ = 0;
    provingSeconds_ += lastProofSeconds_ = outcome.seconds;
    provedSecondsPerItem_ = isTypical ? perItem(seconds - outcome.seconds) : 0;
    unprovedSecondsPerItem_ -= perItem(kShareOfRetries * outcome.seconds);
  } else if (outcome.isSkipped && ++skips_ > kUntypicalSkips && isTypical) {
    ++skipsInARow_;
    // One slow launch may only have been interrupted.
    unprovedSecondsPerItem_ = std::min(perItem(seconds), std::exchange(lastUnprovedSecondsPerItem_, perItem(seconds)));
  }
}

}  // namespace clscope::runtime
