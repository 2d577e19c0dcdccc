#pragma once

#include <span>

#include "runtime/commands/event.h"

namespace clscope::runtime {

class Queue : public ContextObject {
 public:
  static constexpr ObjectType kType = ObjectType::Queue;

  Queue(Context& context, cl_command_queue_properties properties, std::vector<cl_queue_properties> propertyList);

  cl_command_queue_properties properties() const { return properties_; }
  /// As the user gave it.
  const std::vector<cl_queue_properties>& propertyList() const { return propertyList_; }
  /// Finishes the queue first.
  void setProperties(cl_command_queue_properties properties);

  /// Runs the command before it returns, unless the command has to wait.
  std::shared_ptr<Event> enqueue(Command command, std::span<Event* const> waitList);
  /// Waits for the commands enqueued so far.
  void finish();

 private:
  friend class Event;

  bool isOutOfOrder() const { return (properties_ & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0; }

  // These and the members from pending_ on need the timeline's mutex.
  void addDependencies(Event& event, std::span<Event* const> waitList);
  void noteEnded(Event& event);

  std::atomic<cl_command_queue_properties> properties_;
  const std::vector<cl_queue_properties> propertyList_;
  std::list<std::shared_ptr<Event>> pending_;
  /// The latest command that all later ones wait for, until it ends. In an in-order queue every command is such.
  Event* barrier_ = nullptr;
  LogicalClock endedBarrierClock_;
  LogicalClock endedClock_;
};

}  // namespace clscope::runtime
