#pragma once

#include <memory>

#include "recording/model.h"
#include "runtime/findings/host_stack.h"

namespace clscope::recorder {

/// The same object for the same frames, so that a log holds them once. Null if there are none.
std::shared_ptr<const recording::Stack> recordedStack(const runtime::HostStack& stack);

}  // namespace clscope::recorder
