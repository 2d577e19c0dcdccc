#pragma once

#include <CL/cl.h>

#include <functional>

namespace clscope::recorder {

/// Once the event has ended, calls `step` with its status, on a thread that may wait for the driver as a driver's own
/// callbacks may not. Steps run one at a time. The step must keep the event alive.
void whenEnded(cl_event event, std::function<void(cl_int status)> step);

}  // namespace clscope::recorder
