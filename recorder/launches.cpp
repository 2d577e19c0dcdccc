#include <algorithm>

#include "recorder/deferred_launch.h"
#include "recorder/events.h"
#include "recorder/layer.h"

namespace clscope::recorder {
namespace {

/// False if something that the launch comes after has failed, or if the call is invalid.
bool waitForTurn(const LaunchCall& call) {
  return (call.waitList.empty() || next.clWaitForEvents(call.waitList.size(), call.waitList.data()) == CL_SUCCESS) &&
         next.clFinish(call.queue) == CL_SUCCESS;
}

/// Runs the launch to its end. `status` gets its event's.
cl_int run(const LaunchCall& call, const Capture& capture, cl_int& status) {
  const std::unique_ptr<TraceSpan> span = capture.traceRun();
  cl_event event = nullptr;
  const cl_int code = call.enqueue(call.waitList, &event);
  if (span && code != CL_SUCCESS) span->fail(code);
  if (code != CL_SUCCESS) return code;
  status = recording::awaitStatus(next, event);
  if (call.event != nullptr) {
    *call.event = event;
  } else {
    next.clReleaseEvent(event);
  }
  return code;
}

cl_int recordNow(const LaunchCall& call, Capture& capture) {
  bool isReady = false;
  const bool isRecording = attempt([&] {
    isReady = waitForTurn(call);
    isReady ? capture.recordInputs(call.queue) : capture.skip();
  });
  if (!isRecording || !isReady) return call.passOn();
  cl_int status = CL_COMPLETE;
  const cl_int code = run(call, capture, status);
  attempt([&] { code == CL_SUCCESS ? capture.recordResult(call.queue, status) : capture.recordRefusal(code); });
  return code;
}

/// A kernel that talks to the host through SVM atomics cannot end while the host waits for it.
std::unique_lock<std::mutex> lockToWaitFor(const Capture& capture) {
  const bool talksToHost = std::ranges::any_of(capture.reached(), &TrackedMemory::hasSvmAtomics);
  return talksToHost ? std::unique_lock<std::mutex>() : lockIfSafeToWait();
}

cl_int record(const LaunchCall& call, Capture& capture) {
  if (!attempt([&] { capture.noteOrigin(call.queue, runtime::HostStack::capture()); })) return call.passOn();
  const auto lock = lockToWaitFor(capture);
  return lock ? recordNow(call, capture) : enqueueDeferred(call, std::move(capture));
}

cl_int skip(const LaunchCall& call, Capture& capture) {
  attempt([&] { capture.skip(); });
  if (!tracesLaunches()) return call.passOn();
  const auto lock = lockToWaitFor(capture);
  cl_int status = CL_COMPLETE;
  return lock && waitForTurn(call) ? run(call, capture, status) : call.passOn();
}

std::vector<uint64_t> sizesOf(const size_t* sizes, cl_uint dimensions) {
  return {sizes, sizes + (sizes != nullptr ? dimensions : 0)};
}

cl_int launch(const LaunchCall& call, cl_kernel kernel, cl_uint dimensions, const size_t* offset, const size_t* global,
              const size_t* local) {
  const bool hasWork =
      dimensions >= 1 && dimensions <= 3 && global != nullptr && std::count(global, global + dimensions, 0) == 0;
  std::optional<Capture> capture;
  attempt([&] {
    const std::optional<KernelState> state = hasWork ? findKernel(kernel) : std::nullopt;
    if (!state) return;
    capture.emplace(recording::Launch{.number = ++plan().launches,
                                      .global = sizesOf(global, dimensions),
                                      .local = sizesOf(local, dimensions),
                                      .offset = sizesOf(offset, dimensions)},
                    *state);
  });
  if (!capture) return call.passOn();

  uint64_t number = capture->launch().number;
  const bool isChosen = manifest().selection.chooses(number, capture->launch().kernel);
  const cl_int code = isChosen ? record(call, *capture) : skip(call, *capture);
  // A refused call is no launch, and gives its number back unless a later one has been taken.
  if (code != CL_SUCCESS) plan().launches.compare_exchange_strong(number, number - 1);
  return code;
}

bool isList(cl_uint count, const cl_event* events) { return (count == 0) == (events == nullptr); }

cl_int enqueueRange(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                    const size_t* global, const size_t* local, cl_uint count, const cl_event* events, cl_event* event) {
  const auto enqueue = [&](std::span<const cl_event> waitList, cl_event* result) {
    return next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, waitList.size(),
                                       waitList.data(), result);
  };
  if (isList(count, events))
    return launch({queue, {events, count}, event, enqueue}, kernel, dimensions, offset, global, local);
  return next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count, events, event);
}

cl_int enqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event* events, cl_event* event) {
  const auto enqueue = [&](std::span<const cl_event> waitList, cl_event* result) {
    return next.clEnqueueTask(queue, kernel, waitList.size(), waitList.data(), result);
  };
  const size_t one = 1;
  if (isList(count, events)) return launch({queue, {events, count}, event, enqueue}, kernel, 1, nullptr, &one, &one);
  return next.clEnqueueTask(queue, kernel, count, events, event);
}

}  // namespace

void addLaunchHooks(cl_icd_dispatch& hooks) {
  hooks.clEnqueueNDRangeKernel = enqueueRange;
  hooks.clEnqueueTask = enqueueTask;
}

}  // namespace clscope::recorder
