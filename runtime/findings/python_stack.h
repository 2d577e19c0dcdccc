#pragma once

#include <memory>

#include "runtime/findings/host_stack.h"

namespace clscope::runtime {

/// The calling thread's Python frames, or null if it has none. Python is found in the process, not linked.
std::shared_ptr<const HostStack::Capture> capturePythonStack(size_t maxFrames);

/// Whether `file` names the code that pyopencl generates for setting a kernel's arguments.
bool isPyopenclInvoker(const std::string& file);

}  // namespace clscope::runtime
