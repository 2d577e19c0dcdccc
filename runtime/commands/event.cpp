#include "runtime/commands/event.h"

#include <fmt/core.h>

#include <deque>
#include <stdexcept>

#include "runtime/commands/command_checks.h"
#include "runtime/commands/queue.h"
#include "runtime/commands/timeline.h"
#include "runtime/objects/device.h"
#include "support/terminal.h"

namespace clscope::runtime {
namespace {

using Calls = std::deque<std::function<void()>>;

/// A callback may enqueue a command and ask for a callback on it, without end. So the calls that arise inside a
/// callback wait until it has returned, rather than overflow the stack.
void callInTurn(Calls calls) {
  thread_local Calls* waiting = nullptr;
  if (waiting != nullptr) {
    waiting->insert(waiting->end(), calls.begin(), calls.end());
    return;
  }
  waiting = &calls;
  const std::unique_ptr<Calls*, void (*)(Calls**)> reset(&waiting, [](Calls** current) { *current = nullptr; });
  for (; !calls.empty(); calls.pop_front()) calls.front()();
}

}  // namespace

Event::Event(Context& context) : ContextObject(kType, context), status_(CL_SUBMITTED) {}

Event::Event(Queue& queue, Command command)
    : ContextObject(kType, queue.context()),
      queue_(share(queue)),
      command_(std::move(command)),
      isProfiled_((queue.properties() & CL_QUEUE_PROFILING_ENABLE) != 0),
      status_(CL_QUEUED) {
  if (isProfiled_) times_.queued = Device::nanoseconds();
}

cl_int Event::poll() const {
  const std::lock_guard lock(timeline().mutex);
  if (hasEnded()) timeline().hostClock.join(clock_);
  return status_;
}

cl_int Event::wait() const {
  std::unique_lock lock(timeline().mutex);
  timeline().eventEnded.wait(lock, [&] { return hasEnded(); });
  timeline().hostClock.join(clock_);
  return status_;
}

void Event::addCallback(cl_int trigger, Callback callback) {
  std::unique_lock lock(timeline().mutex);
  callbacks_.emplace_back(trigger, std::move(callback));
  fireCallbacks(lock);
}

bool Event::setUserStatus(cl_int status) {
  if (userStatusSet_.exchange(true)) return false;
  const auto self = share(*this);  // A callback may release the event.
  {
    const std::lock_guard lock(timeline().mutex);
    clock_ = timeline().hostClock;
  }
  ReadyEvents ready;
  end(status, ready);
  runAll(std::move(ready));
  return true;
}

void Event::dependOn(Event& other, bool sharesFailure) {
  if (other.hasEnded()) {
    comeAfter(other, sharesFailure);
  } else {
    other.dependents_.push_back({share(*this), sharesFailure});
    ++unmetDependencies_;
  }
}

void Event::comeAfter(const Event& ended, bool sharesFailure) {
  clock_.join(ended.clock_);
  if (sharesFailure && ended.status_ < 0) dependencyFailed_ = true;
}

void Event::releaseDependents(ReadyEvents& ready) {
  for (auto& [event, sharesFailure] : std::exchange(dependents_, {})) {
    event->comeAfter(*this, sharesFailure);
    if (--event->unmetDependencies_ == 0) ready.push_back(std::move(event));
  }
}

void Event::runWithDependents() {
  ReadyEvents ready;
  run(ready);
  runAll(std::move(ready));
}

void Event::runAll(ReadyEvents ready) {
  while (!ready.empty()) {
    for (const auto& event : std::exchange(ready, {})) event->run(ready);
  }
}

void Event::run(ReadyEvents& ready) {
  if (dependencyFailed_) {
    end(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, ready);
    return;
  }
  std::unique_lock lock(timeline().mutex);
  const CommandStamp stamp = timeline().chains.stamp(clock_);
  status_ = CL_RUNNING;
  fireCallbacks(lock);

  if (isProfiled_) times_.started = Device::nanoseconds();
  const cl_int status = command_.action ? runAction(stamp) : CL_COMPLETE;
  if (isProfiled_) times_.ended = Device::nanoseconds();
  end(status, ready);
}

cl_int Event::runAction(CommandStamp stamp) {
  try {
    CommandChecks checks(command_, clock_, stamp);
    command_.action(checks);
    return CL_COMPLETE;
  } catch (const CommandFailure& failure) {
    context().notifyError(failure.reason);
    return failure.status;
  } catch (const std::bad_alloc&) {
    return giveUp(CL_OUT_OF_HOST_MEMORY, "the host is out of memory");
  } catch (const std::length_error& limit) {
    return giveUp(CL_OUT_OF_RESOURCES, limit.what());
  } catch (const std::exception& error) {
    return giveUp(CL_INVALID_OPERATION, error.what());
  }
}

cl_int Event::giveUp(cl_int status, const char* reason) {
  couldNotRun_ = true;
  try {
    const std::string message = fmt::format("{} could not run: {}", command_.call, reason);
    printError(message);
    context().notifyError(message);
  } catch (const std::bad_alloc&) {
    return CL_OUT_OF_HOST_MEMORY;
  }
  return status;
}

void Event::end(cl_int status, ReadyEvents& ready) {
  // Whoever sees the command end must also see its objects released.
  command_.action = nullptr;
  command_.objects.clear();

  std::unique_lock lock(timeline().mutex);
  status_ = status;
  if (queue_) queue_->noteEnded(*this);
  releaseDependents(ready);
  timeline().eventEnded.notify_all();
  fireCallbacks(lock);
}

void Event::fireCallbacks(std::unique_lock<std::mutex>& lock) {
  if (callbacks_.empty()) {
    lock.unlock();
    return;
  }
  Calls calls;
  std::erase_if(callbacks_, [&](auto& entry) {
    const auto& [trigger, callback] = entry;
    if (status_ > trigger) return false;
    if (trigger == CL_COMPLETE) timeline().hostClock.join(clock_);
    calls.emplace_back([self = share(*this), callback, status = status_ < 0 ? peek() : trigger] { callback(status); });
    return true;
  });
  lock.unlock();
  callInTurn(std::move(calls));
}

}  // namespace clscope::runtime
