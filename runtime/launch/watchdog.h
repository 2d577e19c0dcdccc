#pragma once

#include <chrono>

#include "runtime/launch/execution.h"

namespace clscope::runtime {

/// While it lives, a background thread interrupts the launch at --timeout or, if it is checked, at Ctrl-C or a
/// signal that would end the process, previews its findings, and shows the progress of a long launch on a terminal. A
/// short launch pays for one uncontended lock.
class Watch {
 public:
  explicit Watch(Execution& execution);
  ~Watch();
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;

  void addFinishedGroups(uint64_t count) { finishedGroups_.fetch_add(count, std::memory_order_relaxed); }

  /// Hands a signal that ended a launch on to the program. Call it once the findings are out.
  static void forwardInterrupt();
  /// Whether that signal will end the process, which says nothing against the kernel.
  static bool isProcessEnding();

 private:
  friend class Watchdog;

  Execution& execution_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<uint64_t> finishedGroups_{0};
};

}  // namespace clscope::runtime
