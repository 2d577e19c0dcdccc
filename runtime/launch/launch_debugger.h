#pragma once

#include <optional>

#include "runtime/launch/launch.h"

namespace clscope::runtime {

/// All that the runtime knows of the debugger.
class LaunchDebugger {
 public:
  virtual ~LaunchDebugger() = default;

  /// Offered every launch in debug mode, on the thread that runs it. It either runs the launch through an Execution
  /// of its own, or returns nothing and lets the launch run as in check mode.
  virtual std::optional<LaunchResult> run(const Launch& launch) = 0;
};

/// The ICD passes the debugger, which lives for ever, when it is loaded. Making it must be cheap.
void installDebugger(LaunchDebugger& debugger);

}  // namespace clscope::runtime
