#pragma once

#include <list>

#include "runtime/commands/command.h"
#include "runtime/commands/logical_clock.h"
#include "runtime/objects/context.h"

namespace clscope::runtime {

class Queue;

/// A command and its progress, or a user event. No thread of ours runs commands: one that is ready runs inside its
/// enqueue call, and any other on the thread that ends its last dependency.
class Event : public ContextObject {
 public:
  static constexpr ObjectType kType = ObjectType::Event;

  using Callback = std::function<void(cl_int status)>;

  struct Times {
    uint64_t queued = 0;
    uint64_t started = 0;
    uint64_t ended = 0;
  };

  /// A user event.
  explicit Event(Context& context);
  Event(Queue& queue, Command command);

  /// Null for a user event.
  Queue* queue() const { return queue_.get(); }
  cl_command_type commandType() const { return command_.type; }
  bool isProfiled() const { return isProfiled_; }
  /// Valid once a profiled command is complete.
  const Times& times() const { return times_; }

  /// The status, for our own use.
  cl_int peek() const { return status_; }
  /// Whether the command failed for want of memory, at a limit or through a fault of ours. Valid once it has ended.
  bool couldNotRun() const { return couldNotRun_; }
  /// The status, for the host: if the command has ended, whatever the host does next is ordered after it.
  cl_int poll() const;
  /// Returns CL_COMPLETE or an error.
  cl_int wait() const;

  /// Calls back once the status has reached `trigger`, or the command has failed.
  void addCallback(cl_int trigger, Callback callback);
  /// Ends a user event. Returns false if it has been ended before.
  bool setUserStatus(cl_int status);

 private:
  friend class Queue;

  using ReadyEvents = std::vector<std::shared_ptr<Event>>;

  struct Dependent {
    std::shared_ptr<Event> event;
    bool sharesFailure;  ///< True of wait lists, but not of a queue's order.
  };

  bool hasEnded() const { return status_ <= CL_COMPLETE; }

  // These need the timeline's mutex.
  void dependOn(Event& other, bool sharesFailure);
  void comeAfter(const Event& ended, bool sharesFailure);
  void releaseDependents(ReadyEvents& ready);

  /// Runs this ready command, then every command that becomes ready as a result.
  void runWithDependents();
  static void runAll(ReadyEvents ready);
  void run(ReadyEvents& ready);
  cl_int runAction(CommandStamp stamp);
  cl_int giveUp(cl_int status, const char* reason);
  void end(cl_int status, ReadyEvents& ready);
  /// Calls the callbacks whose status has been reached, and unlocks.
  void fireCallbacks(std::unique_lock<std::mutex>& lock);

  const std::shared_ptr<Queue> queue_;
  Command command_;
  const bool isProfiled_ = false;
  Times times_;
  std::atomic<cl_int> status_;
  std::atomic<bool> userStatusSet_ = false;
  bool couldNotRun_ = false;

  LogicalClock clock_;
  size_t unmetDependencies_ = 0;
  bool dependencyFailed_ = false;
  std::vector<Dependent> dependents_;
  std::vector<std::pair<cl_int, Callback>> callbacks_;
  std::list<std::shared_ptr<Event>>::iterator placeInQueue_;
};

}  // namespace clscope::runtime
