// The flags that record, replay and diff share. These throw std::invalid_argument, naming the flag, for a bad value.
#pragma once

#include <cstdint>
#include <string>

#include "recording/model.h"
#include "tools/launcher/commands.h"

namespace clscope::launcher {

/// Takes a flag out of the invocation. Gives its last value, which is never empty, or else an empty string.
std::string takeFlag(Invocation& invocation, std::string_view name);
/// --launch and --kernel.
recording::Selection takeSelection(Invocation& invocation);
uint64_t takeUlps(Invocation& invocation);
/// Empty for clscope's own device, which is also the default.
std::string takePlatform(Invocation& invocation);

}  // namespace clscope::launcher
