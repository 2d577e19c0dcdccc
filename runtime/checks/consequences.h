// Which of a launch's problems only follow from another.
#pragma once

#include <set>
#include <span>
#include <vector>

#include "runtime/checks/checked_launch.h"
#include "runtime/checks/problem.h"

namespace clscope::runtime {

/// The objects whose contents may have brought the problem about. None for a race.
std::span<const ObjectId> inputsOf(const CheckedLaunch& launch, const Problem& problem);

/// Removes what may follow from a race, a dropped write or an unwritten value, whose effects reach other work-items.
/// `shortChanged` are the objects that missed a write.
void removeConsequences(const CheckedLaunch& launch, const std::set<ObjectId>& shortChanged,
                        std::vector<Problem>& problems);

}  // namespace clscope::runtime
