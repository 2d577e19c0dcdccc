#pragma once

#include "compiler/vectorise/lane_builder.h"

namespace clscope::compiler {

/// Runs the instruction once for each active lane, lowest first, in a loop. Returns the vector of its results, if any.
llvm::Value* emitForEachLane(LaneBuilder& builder, llvm::Instruction& scalar);

/// One atomic operation for the whole vector where that has the same effect, else one for each lane.
llvm::Value* emitAtomicUpdate(LaneBuilder& builder, llvm::AtomicRMWInst& scalar);

/// abi::kSharedInVector.
llvm::Value* emitSharedInVector(LaneBuilder& builder, llvm::Value* scalar);

}  // namespace clscope::compiler
