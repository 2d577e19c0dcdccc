#pragma once

#include <CL/cl.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runtime/findings/host_stack.h"
#include "support/settings.h"

namespace clscope::runtime {

class CommandChecks;
class Object;

/// What an action throws to end its command with an error status.
struct CommandFailure {
  cl_int status;
  std::string reason;
};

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
