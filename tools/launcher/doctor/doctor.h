#pragma once

#include "tools/launcher/commands.h"

namespace clscope::launcher {

/// Exits with 1 if it found a problem.
int doctorCommand(const Invocation& invocation);

}  // namespace clscope::launcher
