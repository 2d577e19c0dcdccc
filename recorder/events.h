// When the layer may wait for the driver without risking a deadlock in a correct program.
#pragma once

#include <CL/cl.h>

#include <mutex>

namespace clscope::recorder {

/// Whether a command may be waiting for something that the program has yet to do: set a user event, or return from a
/// callback.
bool mayCommandsWait();

/// If no command may be waiting, a lock that keeps it so, and keeps other threads' launches out. Else it owns nothing.
std::unique_lock<std::mutex> lockIfSafeToWait();

/// While it lives, mayCommandsWait() holds.
class HeldCommands {
 public:
  HeldCommands();
  HeldCommands(const HeldCommands&) = delete;
  HeldCommands& operator=(const HeldCommands&) = delete;
  ~HeldCommands();
};

/// Has `standIn`, which the program gets, tell the type and times of `real`. It takes over a reference to `real`.
void standInFor(cl_event standIn, cl_event real);

}  // namespace clscope::recorder
