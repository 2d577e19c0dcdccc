#pragma once

#include <functional>
#include <span>
#include <vector>

#include "recording/recording.h"

namespace clscope::recording {

/// One launch as two recordings have it. One side is null where only the other has it.
struct LaunchPair {
  const Launch* first = nullptr;
  const Launch* second = nullptr;
  bool isGuess = false;  ///< Neither their numbers nor the hashes of their inputs show the two to be one.

  const Launch& either() const { return first != nullptr ? *first : *second; }
};

/// Whether several threads or processes made the launches, whose numbers may then change from run to run.
bool isConcurrent(const Recording& recording);

/// In the order of the first recording. Launches pair by number, or by their contents or kernel where numbers cannot be
/// relied on. A launch that the other recording was not asked to hold is left out, as is one that is not `chosen`.
std::vector<LaunchPair> pairLaunches(const Recording& first, const Recording& second, const Selection& chosen);

/// Hashes cannot pair inputs that agree only within a tolerance, or but for padding. This gives the first of the pairs,
/// which is a guess, the partner of a later guess that `fits` it. Returns whether it found one.
bool tradePartner(std::span<LaunchPair> pairs, const std::function<bool(const Launch& partner)>& fits);

}  // namespace clscope::recording
