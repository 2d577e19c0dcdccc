#pragma once

#include <functional>

namespace clscope::compiler {

/// Runs compiler work on this thread but on a large stack of its own, as the depth of LLVM's recursion, and of ours,
/// grows with the kernel. Meanwhile an error that LLVM calls fatal is thrown as std::runtime_error. Calls may nest.
void runGuarded(const std::function<void()>& work);

}  // namespace clscope::compiler
