#include "icd/enqueue.h"

#include "icd/memory_rules.h"
#include "runtime/launch/mode.h"

namespace clscope::icd {
namespace {

Event& unwrapEntry(cl_event entry, std::span<const cl_event> list, const char* name, cl_int code) {
  try {
    return unwrap<Event>(entry, name, code);
  } catch (ApiError& error) {
    error.followsFromEarlier = lacksEventOfRefusedCall(list);
    throw;
  }
}

}  // namespace

std::vector<std::shared_ptr<Event>> unwrapEvents(cl_uint count, const cl_event* events) {
  require(count != 0 && events != nullptr, CL_INVALID_VALUE, "event_list is empty");
  std::vector<std::shared_ptr<Event>> list;
  for (cl_event handle : std::span(events, count)) {
    constexpr const char* kName = "an entry of event_list";
    list.push_back(share(unwrapEntry(handle, {events, count}, kName, CL_INVALID_EVENT)));
    requireSameContext(*list.back(), list.front()->context(), kName);
  }
  return list;
}

Enqueue::Enqueue(const char* call, cl_command_queue queue, const EventArguments& events)
    : queue_(unwrap<Queue>(queue, "command_queue")),
      result_(events.result),
      command_{.call = call, .mode = runtime::currentMode(), .enqueuedAt = callSite()} {
  noteEventOfCall(result_);
  requireList(events.waitCount, events.waitList, "event_wait_list", CL_INVALID_EVENT_WAIT_LIST);
  for (cl_event handle : std::span(events.waitList, events.waitCount)) {
    constexpr const char* kName = "an entry of event_wait_list";
    waitList_.push_back(&unwrapEntry(handle, {events.waitList, events.waitCount}, kName, CL_INVALID_EVENT_WAIT_LIST));
    requireSameContext(*waitList_.back(), context(), kName);
  }
}

MemObject& Enqueue::memory(cl_mem handle, const char* parameter) {
  auto& object = unwrap<MemObject>(handle, parameter);
  requireSameContext(object, context(), parameter);
  command_.objects.push_back(object.shared_from_this());
  return object;
}

MemObject& Enqueue::buffer(cl_mem handle, const char* parameter) {
  return asBuffer(memory(handle, parameter), parameter);
}

Image& Enqueue::image(cl_mem handle, const char* parameter) { return asImage(memory(handle, parameter), parameter); }

void Enqueue::submit(cl_command_type type, runtime::Command::Action action, cl_bool blocking) {
  command_.type = type;
  command_.action = std::move(action);
  HostStack enqueuedAt = command_.enqueuedAt;
  const std::shared_ptr<Event> event = queue_.enqueue(std::move(command_), waitList_);
  const cl_int status = blocking != CL_FALSE ? event->wait() : event->peek();
  if (status < 0 && (blocking != CL_FALSE || event->couldNotRun())) failQuietly(status);
  if (result_ != nullptr) *result_ = publish(event, std::move(enqueuedAt));
}

void* Enqueue::submitMap(cl_command_type type, runtime::MappingList& mappings, runtime::MemoryView view,
                         cl_map_flags flags, cl_bool blocking) {
  const bool keepsContents = (flags & ~cl_map_flags{CL_MAP_READ | CL_MAP_WRITE}) == 0;
  require(keepsContents || flags == CL_MAP_WRITE_INVALIDATE_REGION, CL_INVALID_VALUE,
          "map_flags is {:#x}, but must be CL_MAP_READ, CL_MAP_WRITE, both, or CL_MAP_WRITE_INVALIDATE_REGION alone",
          flags);
  const auto mapping = std::make_shared<runtime::Mapping>(std::move(view), flags, command_.enqueuedAt);
  submit(type, [mapping](runtime::CommandChecks& checks) { mapping->begin(checks); }, blocking);
  mappings.add(mapping);
  return mapping->pointer();
}

void Enqueue::submitUnmap(cl_command_type type, runtime::MappingList& mappings, const void* pointer) {
  const auto mapping = mappings.take(pointer);
  require(mapping != nullptr, CL_INVALID_VALUE,
          "the pointer is not one that a map of this memory gave, or it has been unmapped already");
  submit(type, [mapping](runtime::CommandChecks& checks) { mapping->end(checks); });
}

}  // namespace clscope::icd
