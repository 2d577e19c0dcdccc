#include "recorder/events.h"

#include <unordered_set>

#include "recorder/handle_table.h"

namespace clscope::recorder {
namespace {

using StandIns = HandleTable<cl_event, cl_event>;
using Callback = void (*)(cl_event, cl_int, void*);

struct Waits {
  std::mutex waiting;
  std::atomic<uint64_t> holds = 0;
  std::unordered_set<cl_event> unsetEvents;  ///< lockState() guards it.
};

thread_local unsigned callbackDepth = 0;

cl_event createUserEvent(cl_context context, cl_int* code) {
  auto& waits = perProcess<Waits>();
  // The thread that is waiting may be waiting for this callback's thread.
  const auto waiting = callbackDepth == 0 ? std::unique_lock(waits.waiting) : std::unique_lock<std::mutex>();
  cl_event event = next.clCreateUserEvent(context, code);
  const auto lock = lockState();
  if (event != nullptr) waits.unsetEvents.insert(event);
  return event;
}

cl_int setUserEventStatus(cl_event event, cl_int status) {
  const cl_int code = next.clSetUserEventStatus(event, status);
  const auto lock = lockState();
  if (code == CL_SUCCESS) perProcess<Waits>().unsetEvents.erase(event);
  return code;
}

cl_int setEventCallback(cl_event event, cl_int trigger, Callback callback, void* data) {
  using Call = std::pair<Callback, void*>;
  if (callback == nullptr) return next.clSetEventCallback(event, trigger, callback, data);
  const Callback enter = [](cl_event ended, cl_int status, void* given) {
    const std::unique_ptr<Call> call(static_cast<Call*>(given));
    ++callbackDepth;
    call->first(ended, status, call->second);
    --callbackDepth;
  };
  auto* call = new Call(callback, data);
  const cl_int code = next.clSetEventCallback(event, trigger, enter, call);
  if (code != CL_SUCCESS) delete call;
  return code;
}

cl_event realEvent(cl_event event) { return StandIns::instance().find(event).value_or(event); }

}  // namespace

bool mayCommandsWait() {
  const auto& waits = perProcess<Waits>();
  const auto lock = lockState();
  return callbackDepth != 0 || waits.holds != 0 || !waits.unsetEvents.empty();
}

std::unique_lock<std::mutex> lockIfSafeToWait() {
  if (mayCommandsWait()) return {};
  std::unique_lock waiting(perProcess<Waits>().waiting);
  if (mayCommandsWait()) waiting.unlock();
  return waiting;
}

HeldCommands::HeldCommands() { ++perProcess<Waits>().holds; }

HeldCommands::~HeldCommands() { --perProcess<Waits>().holds; }

void standInFor(cl_event standIn, cl_event real) { StandIns::instance().add(standIn, real); }

void addEventHooks(cl_icd_dispatch& hooks) {
  hooks.clCreateUserEvent = createUserEvent;
  hooks.clSetUserEventStatus = setUserEventStatus;
  hooks.clSetEventCallback = setEventCallback;
  StandIns::countReferences<&cl_icd_dispatch::clRetainEvent, &cl_icd_dispatch::clReleaseEvent>(hooks);
  hooks.clReleaseEvent = [](cl_event event) {
    if (const std::optional<cl_event> real = StandIns::instance().release(event)) next.clReleaseEvent(*real);
    return next.clReleaseEvent(event);
  };
  hooks.clGetEventInfo = [](cl_event event, cl_event_info name, auto... rest) {
    return next.clGetEventInfo(name == CL_EVENT_COMMAND_TYPE ? realEvent(event) : event, name, rest...);
  };
  hooks.clGetEventProfilingInfo = [](cl_event event, auto... rest) {
    return next.clGetEventProfilingInfo(realEvent(event), rest...);
  };
}

}  // namespace clscope::recorder
