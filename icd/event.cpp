#include "icd/enqueue.h"
#include "icd/info.h"

namespace clscope::icd {
namespace {

constexpr auto kEventInfo = std::to_array<InfoRow<Event>>({
    infoRow<cl_command_queue, &Event::queue>(CL_EVENT_COMMAND_QUEUE),
    infoRow<cl_context, &Event::context>(CL_EVENT_CONTEXT),
    infoRow<cl_command_type, &Event::commandType>(CL_EVENT_COMMAND_TYPE),
    infoRow<cl_int, &Event::poll>(CL_EVENT_COMMAND_EXECUTION_STATUS),
    infoRow<cl_uint, &Event::referenceCount>(CL_EVENT_REFERENCE_COUNT),
});

constexpr auto kProfilingInfo = std::to_array<InfoRow<Event::Times>>({
    infoRow<cl_ulong, &Event::Times::queued>(CL_PROFILING_COMMAND_QUEUED),
    infoRow<cl_ulong, &Event::Times::queued>(CL_PROFILING_COMMAND_SUBMIT),
    infoRow<cl_ulong, &Event::Times::started>(CL_PROFILING_COMMAND_START),
    infoRow<cl_ulong, &Event::Times::ended>(CL_PROFILING_COMMAND_END),
    infoRow<cl_ulong, &Event::Times::ended>(CL_PROFILING_COMMAND_COMPLETE, 200),
});

cl_event clCreateUserEvent(cl_context context, cl_int* errorCode) {
  return guardedCreate(__func__, errorCode,
                       [&] { return publish(std::make_shared<Event>(unwrap<Context>(context, "context"))); });
}

cl_int clSetUserEventStatus(cl_event handle, cl_int status) {
  return guarded(__func__, [&] {
    auto& event = unwrap<Event>(handle, "event");
    require(event.queue() == nullptr, CL_INVALID_EVENT, "event belongs to a command, and is not a user event");
    require(status <= CL_COMPLETE, CL_INVALID_VALUE, "execution_status is {}, but must be CL_COMPLETE or negative",
            status);
    require(event.setUserStatus(status), CL_INVALID_OPERATION, "the status of this event has already been set");
  });
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  return guarded(__func__, [&] {
    bool failed = false;
    for (const auto& event : unwrapEvents(count, events)) failed |= event->wait() < 0;
    if (failed) failQuietly(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  });
}

cl_int clSetEventCallback(cl_event handle, cl_int trigger, void (*callback)(cl_event, cl_int, void*), void* userData) {
  return guarded(__func__, [&] {
    auto& event = unwrap<Event>(handle, "event");
    require(callback != nullptr, CL_INVALID_VALUE, "pfn_notify is NULL");
    require(trigger == CL_SUBMITTED || trigger == CL_RUNNING || trigger == CL_COMPLETE, CL_INVALID_VALUE,
            "command_exec_callback_type is {}, but must be CL_SUBMITTED, CL_RUNNING or CL_COMPLETE", trigger);
    event.addCallback(trigger, [=](cl_int status) { callback(handle, status, userData); });
  });
}

cl_int clRetainEvent(cl_event event) { return retainHandle(__func__, event, Event::kType); }

cl_int clReleaseEvent(cl_event event) { return releaseHandle(__func__, event, Event::kType); }

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t capacity, void* value, size_t* size) {
  return guarded(__func__,
                 [&] { answerQuery(kEventInfo, unwrap<Event>(event, "event"), name, {capacity, value, size}); });
}

cl_int clGetEventProfilingInfo(cl_event handle, cl_profiling_info name, size_t capacity, void* value, size_t* size) {
  return guarded(__func__, [&] {
    const auto& event = unwrap<Event>(handle, "event");
    if (!event.isProfiled() || event.poll() != CL_COMPLETE) failQuietly(CL_PROFILING_INFO_NOT_AVAILABLE);
    answerQuery(kProfilingInfo, event.times(), name, {capacity, value, size});
  });
}

}  // namespace

void addEventCalls(cl_icd_dispatch& table) {
  table.clCreateUserEvent = clCreateUserEvent;
  table.clSetUserEventStatus = clSetUserEventStatus;
  table.clWaitForEvents = clWaitForEvents;
  table.clSetEventCallback = clSetEventCallback;
  table.clRetainEvent = clRetainEvent;
  table.clReleaseEvent = clReleaseEvent;
  table.clGetEventInfo = clGetEventInfo;
  table.clGetEventProfilingInfo = clGetEventProfilingInfo;
}

}  // namespace clscope::icd
