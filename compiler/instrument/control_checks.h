#pragma once

#include <llvm/ADT/MapVector.h>

#include "compiler/instrument/emitter.h"

namespace clscope::compiler {

/// By the block that each loop starts at.
using LoopSites = llvm::MapVector<llvm::BasicBlock*, SiteId>;

LoopSites findLoops(Emitter& emitter);

/// Makes each loop abandon the work-group once the launch is interrupted.
void watchForInterrupts(Emitter& emitter, const LoopSites& loops);

/// Tells the race detector of barriers, fences and waits for async copies. Call it after the accesses have their sites.
void reportSynchronisation(Emitter& emitter);

}  // namespace clscope::compiler
