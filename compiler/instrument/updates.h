#pragma once

#include "compiler/instrument/memory_operations.h"

namespace clscope::compiler {

/// Sets Site::isHalfOfUpdate.
void findUpdates(CheckPlan& plan, llvm::ArrayRef<MemoryOperation> operations);

}  // namespace clscope::compiler
