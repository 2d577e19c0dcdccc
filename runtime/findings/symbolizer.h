#pragma once

#include <vector>

#include "runtime/findings/host_stack.h"
#include "support/process.h"

namespace clscope::runtime {

/// The source lines of a native address, innermost first. One thread at a time may call it. The recording layer, which
/// holds no LLVM, has a definition of its own that asks the device's library.
std::vector<HostFrame> symbolize(const CodeAddress& address);

}  // namespace clscope::runtime
