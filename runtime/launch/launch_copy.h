#pragma once

#include <list>

#include "runtime/launch/backup.h"
#include "runtime/launch/launch.h"

namespace clscope::runtime {

/// The launch as it was before it ran, on memory of its own wherever it writes. There is at most one backup for each
/// allocation, and the last copy uses them up.
Launch copyOfLaunch(const Launch& launch, std::list<Backup>& backups, bool isLast);

}  // namespace clscope::runtime
