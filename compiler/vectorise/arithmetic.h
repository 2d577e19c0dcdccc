#pragma once

#include "compiler/vectorise/lane_builder.h"

namespace clscope::compiler {

/// Whether widenArithmetic() can take the instruction, which then has no side effect.
bool hasVectorForm(const llvm::Instruction& scalar);

/// The instruction on vectors of its operands. It is safe on whatever idle lanes hold.
llvm::Value* widenArithmetic(LaneBuilder& builder, llvm::Instruction& scalar);

}  // namespace clscope::compiler
