// The screen's doubts take a second run on copies of the memory, which the kernel must not be able to tell from the
// original.
#pragma once

#include "runtime/checks/checked_launch.h"

namespace clscope::runtime {

using BackupPlan = std::vector<std::pair<Storage*, WrittenRange>>;

/// Empty if the launch cannot run again, or touches so little of so much that the exact search is cheaper.
std::optional<BackupPlan> planBackups(CheckedLaunch& launch, const RaceSearch& search);
/// Call it once each storage has its scrutiny.
void startBackups(CheckedLaunch& launch, const BackupPlan& plan);

}  // namespace clscope::runtime
