#pragma once

#include <memory>

#include "runtime/findings/host_stack.h"

namespace clscope::runtime {

/// The calling thread's return addresses. They are symbolised, from debug information if there is any, only when asked.
std::shared_ptr<const HostStack::Capture> captureNativeStack(size_t maxFrames);

}  // namespace clscope::runtime
