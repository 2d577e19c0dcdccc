#pragma once

#include <CL/cl.h>

#include <functional>
#include <span>

namespace clscope::recorder {

/// The program's call to launch a kernel.
struct LaunchCall {
  cl_command_queue queue;
  std::span<const cl_event> waitList;
  cl_event* event;
  /// Makes the call, with these events instead.
  std::function<cl_int(std::span<const cl_event> waitList, cl_event* event)> enqueue;

  cl_int passOn() const { return enqueue(waitList, event); }
};

}  // namespace clscope::recorder
