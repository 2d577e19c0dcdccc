#pragma once

#include "tools/launcher/commands.h"

namespace clscope::launcher {

/// Speaks the Debug Adapter Protocol on stdin and stdout.
///
/// The debugger itself is inside the debugged process, and connects at that process's first launch. The adapter starts
/// the program, keeps the breakpoints for it, answers while it runs, and passes messages through while it is stopped.
int dapCommand(const Invocation& invocation);

}  // namespace clscope::launcher
