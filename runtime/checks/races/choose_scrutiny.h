#pragma once

#include "runtime/checks/checked_launch.h"

namespace clscope::runtime {

/// Decides how each storage is searched for races, and gives it the shadow for that.
void chooseScrutiny(CheckedLaunch& launch, const RaceSearch& search);

/// The memory that a second run of the launch needs its own of.
std::vector<WrittenRange> writtenRangesOf(const LaunchObjects& objects);

}  // namespace clscope::runtime
