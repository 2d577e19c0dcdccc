#pragma once

#include "compiler/instrument/value_flow.h"

namespace clscope::compiler {

/// Checks that branches, addresses, printed values and what is stored to global memory are written, and that integer
/// divisions are defined. Sets the operations' loadedShadow and storedShadow.
void checkValues(Emitter& emitter, const ValueFlow& flow, llvm::MutableArrayRef<MemoryOperation> operations);

}  // namespace clscope::compiler
