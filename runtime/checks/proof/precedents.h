// A launch without races does the same each time that it gets the same input. So once a watched launch has shown none,
// another whose branches and addresses depend on the same bytes needs no watching. That covers the index arrays that
// stay the same from one iteration of a solver to the next, which no proof can see into.
#pragma once

#include "runtime/checks/launch_objects.h"

namespace clscope::runtime {

/// A hash of everything that decides which bytes the launch's work-items touch, if that can be told before it runs.
std::optional<uint64_t> fingerprintOf(const Launch& launch, const compiler::PreparedKernel& kernel,
                                      const LaunchObjects& objects);

bool hasRaceFreePrecedent(uint64_t fingerprint);
void addRaceFreePrecedent(uint64_t fingerprint);

}  // namespace clscope::runtime
