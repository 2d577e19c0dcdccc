#pragma once

#include <mutex>

namespace clscope {

/// A mutex that a forked child finds unlocked, with the data that it guards whole: fork() waits for it. It must live as
/// long as the process, and no other such mutex may be taken while it is held.
class ForkSafeMutex : public std::mutex {
 public:
  ForkSafeMutex();
};

/// While one lives, fork() waits. It suits work of bounded length that takes locks of any other kind. Any number of
/// threads may hold one, but must not make it while they hold a ForkSafeMutex.
class ForkDelay {
 public:
  ForkDelay();
  ForkDelay(const ForkDelay&) = delete;
  ForkDelay& operator=(const ForkDelay&) = delete;
  ~ForkDelay();
};

}  // namespace clscope
