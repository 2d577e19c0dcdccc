#pragma once

#include <condition_variable>
#include <mutex>

#include "runtime/commands/logical_clock.h"
#include "support/fork_safe_mutex.h"

namespace clscope::runtime {

/// What all queues and events share. Its mutex guards their dependencies too, and is never held while a command or a
/// callback runs.
struct Timeline {
  std::mutex& mutex = *new ForkSafeMutex;
  std::condition_variable eventEnded;
  CommandChains chains;
  /// The commands that the host has seen end. All its threads share one clock, since we cannot see how they
  /// synchronise with each other.
  LogicalClock hostClock;
};

Timeline& timeline();

}  // namespace clscope::runtime
