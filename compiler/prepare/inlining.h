#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

namespace llvm {
class Function;
}

namespace clscope::compiler {

inline constexpr size_t kMaxInstructions = 4'000'000;

/// Inlines the calls of every defined function that `wanted` accepts, those that inlining brings in too.
/// Throws std::length_error when the result would pass the limit on a kernel's size.
void inlineCalls(llvm::Function& caller, llvm::function_ref<bool(const llvm::Function&)> wanted);

}  // namespace clscope::compiler
