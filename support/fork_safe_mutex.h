#pragma once

#include <mutex>

namespace clscope {

/// A mutex that a forked child finds unlocked, with the data that it guards whole: fork() waits for it. It must live as
/// long as the process, and no other such mutex may be taken while it is held.
class ForkSafeMutex : public std::mutex {
 public:
  ForkSafeMutex();
};

}  // namespace clscope
