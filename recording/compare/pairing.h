#pragma once

#include <vector>

#include "recording/recording.h"

namespace clscope::recording {

/// One launch as two recordings have it. One side is null where only the other has it.
struct LaunchPair {
  const Launch* first = nullptr;
  const Launch* second = nullptr;
};

/// Whether several threads or processes made the launches, whose numbers may then change from run to run.
bool isConcurrent(const Recording& recording);

/// In the order of the first recording. Launches pair by number, or by their contents or kernel where numbers cannot be
/// relied on. A launch that the other recording was not asked to hold is left out.
std::vector<LaunchPair> pairLaunches(const Recording& first, const Recording& second);

}  // namespace clscope::recording
