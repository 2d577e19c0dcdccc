#pragma once

#include <condition_variable>
#include <mutex>

#include "runtime/commands/logical_clock.h"

namespace clscope::runtime {

/// What all queues and events share. Its mutex guards their dependencies too, and is never held while a command or a
/// callback runs.
struct Timeline {
  std::mutex mutex;
  std::condition_variable eventEnded;
  CommandChains chains;
  /// The commands that the host has seen end. All its threads share one clock, since we cannot see how they
  /// synchronise with each other.
  LogicalClock hostClock;
};

inline Timeline& timeline() {
  static auto* instance = new Timeline;
  return *instance;
}

}  // namespace clscope::runtime
