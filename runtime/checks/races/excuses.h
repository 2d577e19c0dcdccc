#pragma once

#include "runtime/checks/checked_launch.h"

namespace clscope::runtime {

/// Spares the screen those races in a storage that would not be reported, being suppressed or reported already.
/// Otherwise each launch of a kernel with such a race would run twice, the second time slowly.
void excuseSilentRaces(CheckedLaunch& launch, Storage& storage, KnownRace known);

}  // namespace clscope::runtime
