#pragma once

#include "compiler/vectorise/lane_builder.h"

namespace clscope::compiler {

/// Emits the whole function's blocks in the order of its control tree, and the return.
void emitControlFlow(LaneBuilder& builder, const ShapeAnalysis& shapes);

}  // namespace clscope::compiler
