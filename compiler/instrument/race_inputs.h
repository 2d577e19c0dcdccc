#pragma once

#include "compiler/instrument/value_flow.h"

namespace clscope::compiler {

/// Sets MemoryObject::decidesRaces and CheckPlan::atomicsSteer. Call it before any check is added.
void findRaceInputs(Emitter& emitter, const ValueFlow& flow, llvm::ArrayRef<MemoryOperation> operations);

}  // namespace clscope::compiler
