#pragma once

#include "tools/launcher/commands.h"

namespace clscope::launcher {

int recordCommand(const Invocation& invocation);
int replayCommand(const Invocation& invocation);
int diffCommand(const Invocation& invocation);

}  // namespace clscope::launcher
