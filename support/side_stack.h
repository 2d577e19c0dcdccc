#pragma once

#include <cstddef>
#include <functional>

namespace clscope {

/// Runs `work` on this thread, but on a new stack of `bytes` whose end faults. Exceptions pass through.
void runOnSideStack(size_t bytes, const std::function<void()>& work);

/// Whether this thread has the few megabytes of stack left that a kernel or a report may need. A program can call us
/// on a thread with a few kilobytes.
bool hasEnoughStack();

inline constexpr size_t kEnoughStackBytes = size_t{4} << 20;

void runWithEnoughStack(const auto& work) {
  hasEnoughStack() ? work() : runOnSideStack(2 * kEnoughStackBytes, std::cref(work));
}

}  // namespace clscope
