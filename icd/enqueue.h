#pragma once

#include "icd/handles.h"
#include "runtime/commands/queue.h"
#include "runtime/memory/image.h"

namespace clscope::icd {

using runtime::Event;
using runtime::Image;
using runtime::MemObject;
using runtime::Queue;

/// The last three arguments of an enqueue call.
struct EventArguments {
  cl_uint waitCount;
  const cl_event* waitList;
  cl_event* result;
};

/// For the calls that take nothing but a list of events, which must not be empty.
std::vector<std::shared_ptr<Event>> unwrapEvents(cl_uint count, const cl_event* events);

/// A command that an enqueue call is putting together.
class Enqueue {
 public:
  Enqueue(const char* call, cl_command_queue queue, const EventArguments& events);

  Context& context() const { return queue_.context(); }
  runtime::Command& command() { return command_; }

  /// Each checks that the object is of the queue's context, and keeps it alive for the command.
  MemObject& memory(cl_mem handle, const char* parameter);
  MemObject& buffer(cl_mem handle, const char* parameter);
  Image& image(cl_mem handle, const char* parameter);

  void submit(cl_command_type type, runtime::Command::Action action = {}, cl_bool blocking = CL_FALSE);
  /// Returns the mapped pointer.
  void* submitMap(cl_command_type type, runtime::MappingList& mappings, runtime::MemoryView view, cl_map_flags flags,
                  cl_bool blocking);
  void submitUnmap(cl_command_type type, runtime::MappingList& mappings, const void* pointer);

 private:
  Queue& queue_;
  std::vector<Event*> waitList_;
  cl_event* result_;
  runtime::Command command_;
};

cl_int guardedEnqueue(const char* call, cl_command_queue queue, const EventArguments& events, const auto& body) {
  return guarded(call, [&] {
    Enqueue enqueue(call, queue, events);
    body(enqueue);
  });
}

void* guardedMap(const char* call, cl_command_queue queue, const EventArguments& events, cl_int* errorCode,
                 const auto& body) {
  void* pointer = nullptr;
  const cl_int code = guardedEnqueue(call, queue, events, [&](Enqueue& enqueue) { pointer = body(enqueue); });
  if (errorCode != nullptr) *errorCode = code;
  return pointer;
}

}  // namespace clscope::icd
