#pragma once

#include "compiler/instrument/control_checks.h"
#include "compiler/instrument/memory_operations.h"

namespace clscope::compiler {

/// Sets the plan's pattern. It leaves the kernel as it was, but for phis at the exits of loops.
void buildAccessPattern(Emitter& emitter, llvm::ArrayRef<MemoryOperation> operations, const LoopSites& loops);

}  // namespace clscope::compiler
