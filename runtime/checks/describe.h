#pragma once

#include "runtime/checks/checked_launch.h"
#include "runtime/checks/problem.h"
#include "runtime/findings/finding.h"

namespace clscope::runtime {

/// Puts a problem in the user's words.
Finding describe(const CheckedLaunch& launch, const Problem& problem);

/// For a launch that was abandoned. `loops` are those that work-items were in, if any.
Finding describeHang(const CheckedLaunch& launch, std::span<const Problem> loops);

}  // namespace clscope::runtime
