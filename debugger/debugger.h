// The process's one debugger, for the layers above.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/launch/launch_debugger.h"

namespace clscope::debugger {

/// Costs nothing until a launch in debug mode arrives.
runtime::LaunchDebugger& instance();

/// True: stop at the entry of the next launch of a user's kernel in debug mode. False: stop only at breakpoints and
/// findings. Both end an earlier `detach`.
void stopAtNextLaunch(bool stop);

/// Has the prompt use these instead of the terminal. `readLine` gives nothing at the end of the input.
void setConsole(std::function<std::optional<std::string>(std::string_view prompt)> readLine,
                std::function<void(std::string_view text)> write);

}  // namespace clscope::debugger
