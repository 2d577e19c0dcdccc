#pragma once

#include "compiler/instrument/memory_operations.h"

namespace clscope::compiler {

/// Puts each operation behind a test of its bounds, so that a bad write is dropped and a bad read gives zero. Behind
/// the test, it also keeps the shadow of written bits up to date and logs the access for the race detector.
void checkMemory(Emitter& emitter, const ObjectTable& objects, llvm::MutableArrayRef<MemoryOperation> operations);

}  // namespace clscope::compiler
