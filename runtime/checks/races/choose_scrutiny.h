#pragma once

#include "runtime/checks/checked_launch.h"

namespace clscope::runtime {

/// Decides how each storage is searched for races, and gives it the shadow for that.
void chooseScrutiny(CheckedLaunch& launch, const RaceSearch& search);

}  // namespace clscope::runtime
