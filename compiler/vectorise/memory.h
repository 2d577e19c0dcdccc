#pragma once

#include "compiler/vectorise/access_runs.h"

namespace clscope::compiler {

/// Whether the load or store can be done for all lanes at once.
bool isWidenableAccess(const llvm::Instruction& access);

/// Each takes the cheapest way that the address's shape allows: contiguous runs, then gathers and scatters.
LaneBuilder::Values emitLoads(LaneBuilder& builder, const AccessGroup& group);
void emitStores(LaneBuilder& builder, const AccessGroup& group);

}  // namespace clscope::compiler
