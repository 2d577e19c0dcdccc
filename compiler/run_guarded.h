#pragma once

#include <functional>
#include <stdexcept>

namespace clscope::compiler {

struct CompilerFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Runs compiler work on this thread but on a large stack of its own, as the depth of LLVM's recursion, and of ours,
/// grows with the kernel. An error that LLVM calls fatal, a crash and an overflow of that stack are thrown as
/// CompilerFailure, and a failed allocation as std::bad_alloc. A crash unwinds nothing, so take locks outside.
/// Calls may nest.
void runGuarded(const std::function<void()>& work);

/// The same for a destructor, whose IR may have been left half-changed by such a failure.
void destroyGuarded(const std::function<void()>& destroy) noexcept;

}  // namespace clscope::compiler
