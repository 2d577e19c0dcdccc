#pragma once

#include <CL/cl.h>

#include <atomic>
#include <string>
#include <utility>
#include <vector>

#include "runtime/objects/object.h"

namespace clscope::runtime {

class Context : public Object {
 public:
  static constexpr ObjectType kType = ObjectType::Context;

  using ErrorCallback = std::function<void(const std::string& message)>;

  Context(std::vector<cl_context_properties> properties, ErrorCallback onError)
      : Object(kType), properties_(std::move(properties)), onError_(std::move(onError)) {}
  ~Context() override { runDestructionCallbacks(); }

  const std::vector<cl_context_properties>& properties() const { return properties_; }

  /// Tells the program why a call or a command failed, if it asked to be told. Hold no lock.
  void notifyError(const std::string& message) const {
    if (onError_) onError_(message);
  }

  void noteQueue(bool outOfOrder) { commandStreams_ += outOfOrder ? 2 : 1; }
  /// False as long as one in-order queue is all that the context has had.
  bool mayHaveUnorderedCommands() const { return commandStreams_ > 1; }
  /// Counts a launch. An early one may yet race with a queue to come, as programs make their queues near the start.
  bool noteLaunchIsEarly() { return launches_++ < kEarlyLaunches; }

 private:
  static constexpr uint64_t kEarlyLaunches = 1000;

  std::vector<cl_context_properties> properties_;
  ErrorCallback onError_;
  std::atomic<uint64_t> commandStreams_ = 0;
  std::atomic<uint64_t> launches_ = 0;
};

/// An object that belongs to a context, and keeps it alive.
class ContextObject : public Object {
 public:
  ContextObject(ObjectType type, Context& context) : Object(type), context_(share(context)) {}

  Context& context() const { return *context_; }

 private:
  std::shared_ptr<Context> context_;
};

}  // namespace clscope::runtime
