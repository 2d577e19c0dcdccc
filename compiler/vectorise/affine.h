#pragma once

#include "compiler/vectorise/lane_builder.h"

namespace clscope::compiler {

/// Computes the base and the guard of an instruction whose shape is affine.
Lanes emitAffine(LaneBuilder& builder, llvm::Instruction& scalar);

/// A copy of the instruction that works on its operands' bases.
llvm::Instruction* cloneOnBases(LaneBuilder& builder, llvm::Instruction& scalar);

}  // namespace clscope::compiler
