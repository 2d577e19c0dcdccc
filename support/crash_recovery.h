#pragma once

#include <functional>

namespace clscope {

/// Runs `work`, and gives 0, or the signal with which it crashed or overflowed its stack. After a crash nothing is
/// unwound, so `work` must hold no lock that others need. Faults on other threads go to the program's own handlers,
/// which are back in place whenever no such work runs.
int runCatchingCrashes(const std::function<void()>& work);

}  // namespace clscope
