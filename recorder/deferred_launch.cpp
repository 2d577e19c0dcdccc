#include "recorder/deferred_launch.h"

#include "recorder/events.h"
#include "recorder/helper_thread.h"
#include "recorder/layer.h"

namespace clscope::recorder {
namespace {

using recording::create;

constexpr std::string_view kStep = "holding a launch back";

/// start() and finish() run on the helper thread.
class DeferredLaunch : public std::enable_shared_from_this<DeferredLaunch> {
 public:
  explicit DeferredLaunch(Capture capture) : capture_(std::move(capture)) {
    for (const Tracked& memory : capture_.reached()) {
      cl_mem object = memory->device.object;
      if (object != nullptr && next.clRetainMemObject(object) == CL_SUCCESS) retained_.push_back(object);
    }
  }
  DeferredLaunch(const DeferredLaunch&) = delete;
  DeferredLaunch& operator=(const DeferredLaunch&) = delete;

  ~DeferredLaunch() {
    for (cl_event event : {ready_, firstGate_, kernel_, secondGate_}) {
      if (event != nullptr) next.clReleaseEvent(event);
    }
    if (ownQueue_ != nullptr) next.clReleaseCommandQueue(ownQueue_);
    for (cl_mem object : retained_) next.clReleaseMemObject(object);
  }

  /// False if the driver refuses the queue or the events, as it will for the launch itself.
  bool prepare(const LaunchCall& call) {
    context_ = query<cl_context>(next.clGetCommandQueueInfo, call.queue, CL_QUEUE_CONTEXT);
    if (context_ == nullptr) return false;
    for (cl_event* gate : {&firstGate_, &secondGate_}) *gate = create(kStep, next.clCreateUserEvent, context_);
    device_ = query<cl_device_id>(next.clGetCommandQueueInfo, call.queue, CL_QUEUE_DEVICE);
    const auto properties = query<cl_bitfield>(next.clGetCommandQueueInfo, call.queue, CL_QUEUE_PROPERTIES);
    if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
      scrap_ = retained_.emplace_back(create(kStep, next.clCreateBuffer, context_, CL_MEM_READ_WRITE, 1, nullptr));
    }
    return enqueueMarker(call.queue, call.waitList, &ready_) == CL_SUCCESS;
  }

  cl_int enqueue(const LaunchCall& call) {
    std::vector<cl_event> gated(call.waitList.begin(), call.waitList.end());
    gated.push_back(firstGate_);
    if (const cl_int code = call.enqueue(gated, &kernel_); code != CL_SUCCESS) return code;
    const std::array awaited{kernel_, secondGate_};
    const cl_int code = enqueueMarker(call.queue, awaited, call.event);
    if (code == CL_SUCCESS && call.event != nullptr) {
      next.clRetainEvent(kernel_);
      standInFor(*call.event, kernel_);
    }
    whenEnded(ready_, [self = shared_from_this()](cl_int status) { self->start(status); });
    next.clFlush(call.queue);
    return code;
  }

 private:
  /// In an out-of-order queue, a driver's marker may wait for more than its list, so a small fill takes its place.
  cl_int enqueueMarker(cl_command_queue queue, std::span<const cl_event> awaited, cl_event* event) const {
    if (scrap_ == nullptr) return next.clEnqueueMarkerWithWaitList(queue, awaited.size(), awaited.data(), event);
    const char zero = 0;
    return next.clEnqueueFillBuffer(queue, scrap_, &zero, 1, 0, 1, awaited.size(), awaited.data(), event);
  }

  void start(cl_int status) {
    const bool isRecorded =
        status == CL_COMPLETE && attempt([&] {
          ownQueue_ = create(kStep, next.clCreateCommandQueue, context_, device_, cl_command_queue_properties{0});
          capture_.recordInputs(ownQueue_);
        });
    if (isRecorded) {
      span_ = capture_.traceRun();
      whenEnded(kernel_, [self = shared_from_this()](cl_int ended) { self->finish(ended); });
    }
    next.clSetUserEventStatus(firstGate_, CL_COMPLETE);
    if (!isRecorded) openSecondGate();
  }

  void finish(cl_int status) {
    span_.reset();
    attempt([&] { capture_.recordResult(ownQueue_, status); });
    openSecondGate();
  }

  void openSecondGate() { next.clSetUserEventStatus(secondGate_, CL_COMPLETE); }

  HeldCommands held_;
  Capture capture_;
  std::vector<cl_mem> retained_;
  std::unique_ptr<TraceSpan> span_;
  cl_context context_ = nullptr;
  cl_device_id device_ = nullptr;
  cl_command_queue ownQueue_ = nullptr;
  cl_mem scrap_ = nullptr;
  cl_event ready_ = nullptr;
  cl_event firstGate_ = nullptr;
  cl_event kernel_ = nullptr;
  cl_event secondGate_ = nullptr;
};

}  // namespace

cl_int enqueueDeferred(const LaunchCall& call, Capture capture) {
  std::shared_ptr<DeferredLaunch> launch;
  attempt([&] {
    auto prepared = std::make_shared<DeferredLaunch>(std::move(capture));
    if (prepared->prepare(call)) launch = std::move(prepared);
  });
  return launch ? launch->enqueue(call) : call.passOn();
}

}  // namespace clscope::recorder
