#pragma once

#include <CL/cl.h>

#include <functional>
#include <memory>
#include <vector>

#include "runtime/findings/host_stack.h"
#include "support/settings.h"

namespace clscope::runtime {

class CommandChecks;
class Object;

/// What an action throws to end its command with an error status.
struct CommandFailure {
  cl_int status;
};

/// The status of a command that could not run through a fault of ours, such as a kernel that we cannot compile.
inline constexpr cl_int kInternalFailure = CL_INVALID_OPERATION;

/// Validated work for a queue.
struct Command {
  using Action = std::function<void(CommandChecks&)>;

  cl_command_type type = CL_COMMAND_USER;
  const char* call = "";  ///< The entry point that enqueued it.
  Mode mode = Mode::Fast;
  HostStack enqueuedAt;
  /// They stay alive until the command has run.
  std::vector<std::shared_ptr<Object>> objects;
  Action action;  ///< Empty for a command that only waits.
};

}  // namespace clscope::runtime
