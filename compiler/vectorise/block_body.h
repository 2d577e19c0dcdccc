#pragma once

#include "compiler/vectorise/lane_builder.h"

namespace clscope::compiler {

/// Emits what lies between the block's phis and its branch.
void emitBlockBody(LaneBuilder& builder, llvm::BasicBlock& block);

}  // namespace clscope::compiler
