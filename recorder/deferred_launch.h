#pragma once

#include "recorder/capture.h"
#include "recorder/launch_call.h"

namespace clscope::recorder {

/// Records a launch without waiting for anything. It goes into the queue between two gates, which are user events:
///
///     marker -> [first gate] kernel -> [second gate] marker
///
/// When the first marker ends, a thread of the layer's records the inputs through a queue of its own and opens the
/// first gate. When the kernel ends, it records the outputs and opens the second. The program gets the last marker's
/// event.
cl_int enqueueDeferred(const LaunchCall& call, Capture capture);

}  // namespace clscope::recorder
