#pragma once

#include "runtime/checks/checked_launch.h"

namespace clscope::runtime {

/// Spares the screen those races in a storage that would not be reported, being suppressed or reported already, and
/// those between lines that are both known to race.
/// Otherwise each launch of a kernel with such a race would run twice, the second time slowly.
void excuseKnownRaces(CheckedLaunch& launch, Storage& storage, const RaceSearch& search);

}  // namespace clscope::runtime
