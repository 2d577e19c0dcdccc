#pragma once

#include <vector>

#include "recording/model.h"
#include "runtime/findings/host_stack.h"

namespace clscope::recorder {

/// The parts of the user's files that the program's texts came from. The rest of those files stays out of a recording,
/// which may be sent to others.
std::vector<recording::File> findOrigins(const recording::Program& program, const runtime::HostStack& builtAt);

}  // namespace clscope::recorder
