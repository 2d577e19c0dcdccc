#include "runtime/commands/queue.h"

#include "runtime/commands/timeline.h"

namespace clscope::runtime {

Queue::Queue(Context& context, cl_command_queue_properties properties, std::vector<cl_queue_properties> propertyList)
    : ContextObject(kType, context), properties_(properties), propertyList_(std::move(propertyList)) {
  context.noteQueue(isOutOfOrder());
}

void Queue::setProperties(cl_command_queue_properties properties) {
  finish();
  properties_ = properties;
  if (isOutOfOrder()) context().noteQueue(true);
}

std::shared_ptr<Event> Queue::enqueue(Command command, std::span<Event* const> waitList) {
  auto event = std::make_shared<Event>(*this, std::move(command));
  std::unique_lock lock(timeline().mutex);
  addDependencies(*event, waitList);
  event->placeInQueue_ = pending_.insert(pending_.end(), event);
  if (!isOutOfOrder() || event->commandType() == CL_COMMAND_BARRIER) barrier_ = event.get();
  const bool ready = event->unmetDependencies_ == 0;
  lock.unlock();

  if (ready) event->runWithDependents();
  return event;
}

void Queue::finish() {
  std::unique_lock lock(timeline().mutex);
  const std::vector<std::shared_ptr<Event>> awaited(pending_.begin(), pending_.end());
  for (const auto& event : awaited) timeline().eventEnded.wait(lock, [&] { return event->hasEnded(); });
  timeline().hostClock.join(endedClock_);
  // Dropping the last reference to an event may run the user's destructor callbacks.
  lock.unlock();
}

void Queue::addDependencies(Event& event, std::span<Event* const> waitList) {
  event.clock_ = timeline().hostClock;
  event.clock_.join(endedBarrierClock_);
  if (barrier_ != nullptr) event.dependOn(*barrier_, false);
  for (Event* awaited : waitList) event.dependOn(*awaited, true);

  const bool isMarkerOrBarrier = event.commandType() == CL_COMMAND_MARKER || event.commandType() == CL_COMMAND_BARRIER;
  if (isOutOfOrder() && isMarkerOrBarrier && waitList.empty()) {
    event.clock_.join(endedClock_);
    for (const auto& earlier : pending_) event.dependOn(*earlier, false);
  }
}

void Queue::noteEnded(Event& event) {
  endedClock_.join(event.clock_);
  if (barrier_ == &event) {
    barrier_ = nullptr;
    endedBarrierClock_.join(event.clock_);
  }
  pending_.erase(event.placeInQueue_);
}

}  // namespace clscope::runtime
