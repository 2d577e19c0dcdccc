#pragma once

#include <memory>
#include <string>

#include "debugger/session/session.h"

namespace clscope::debugger {

/// The front for `clscope dap`, whose socket is at this path. It must live as long as the process.
std::unique_ptr<Front> connectToEditor(const std::string& socketPath);

}  // namespace clscope::debugger
