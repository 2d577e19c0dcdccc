#pragma once

#include <atomic>

namespace clscope::runtime {

/// Set for recording and replay, where memory that was never written must read the same in every run.
inline std::atomic<bool> isNewMemoryZeroed = false;

}  // namespace clscope::runtime
