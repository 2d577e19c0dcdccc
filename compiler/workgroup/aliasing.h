#pragma once

#include "compiler/prepared_kernel.h"

namespace llvm {
class Function;
class Instruction;
}  // namespace llvm

namespace clscope::compiler {

/// Metadata for a copy from memory that the launch does not write.
inline constexpr const char* kUnchangingSource = "clscope.unchanging_source";

/// Tells LLVM which accesses cannot overlap, through type-based alias tags: those of private memory, local memory,
/// shadows, and each argument's memory if `distinctMemory`. Loads of an argument that nothing writes become invariant.
void markDisjointAccesses(llvm::Function& entry, const PreparedKernel& kernel, bool distinctMemory);

/// For the accesses that carry values across barriers.
void markAsKeptValue(llvm::Instruction& access);

}  // namespace clscope::compiler
