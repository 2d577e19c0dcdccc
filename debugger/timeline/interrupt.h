#pragma once

#include <csignal>
#include <stdexcept>

#include "runtime/launch/execution.h"

namespace clscope::debugger {

/// While it lives, Ctrl-C is the debugger's and not the program's.
class InterruptHandler {
 public:
  InterruptHandler();
  ~InterruptHandler();
  InterruptHandler(const InterruptHandler&) = delete;
  InterruptHandler& operator=(const InterruptHandler&) = delete;

 private:
  struct sigaction programsAction_{};
};

struct Interrupted : std::runtime_error {
  Interrupted() : std::runtime_error("interrupted") {}
};

/// What Ctrl-C does. Any thread may call it.
void requestInterrupt();
bool interruptPending();
void clearInterrupt();
/// Clears it too.
void throwIfInterrupted();

/// The execution whose machine code an interrupt must stop, or null.
void setInterruptible(runtime::Execution* execution);

}  // namespace clscope::debugger
