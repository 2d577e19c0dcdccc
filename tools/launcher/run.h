#pragma once

#include "tools/launcher/commands.h"

namespace clscope::launcher {

int runCommand(const Invocation& invocation);
int debugCommand(const Invocation& invocation);

}  // namespace clscope::launcher
