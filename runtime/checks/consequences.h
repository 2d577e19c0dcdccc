// Which of a launch's problems only follow from another.
#pragma once

#include <set>
#include <vector>

#include "runtime/checks/checked_launch.h"
#include "runtime/checks/problem.h"

namespace clscope::runtime {

/// The storages with excused sites whose races may be behind these problems, or behind the races that `doubts` seeks.
std::set<const Storage*> excusedCauses(const CheckedLaunch& launch, const std::vector<Problem>& problems,
                                       const RaceSearch& doubts);

/// Removes what may follow from a race, a dropped write or an unwritten value, whose effects reach other work-items.
/// `shortChanged` are the objects that missed a write.
void removeConsequences(const CheckedLaunch& launch, const std::set<ObjectId>& shortChanged,
                        std::vector<Problem>& problems);

}  // namespace clscope::runtime
