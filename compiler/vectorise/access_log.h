#pragma once

#include "compiler/vectorise/lane_builder.h"

namespace clscope::compiler {

/// Makes one call for the whole vector, or one for each row of the tile, in place of every lane's call of hook::kLog or
/// hook::kLogBytes. False, with nothing emitted, for any other instruction or where the lanes' objects may differ.
bool emitAccessLog(LaneBuilder& builder, llvm::Instruction& scalar);

}  // namespace clscope::compiler
