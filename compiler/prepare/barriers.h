#pragma once

#include <llvm/ADT/SmallVector.h>

#include <optional>

#include "compiler/prepared_kernel.h"

namespace llvm {
class CallInst;
class Function;
class Instruction;
}  // namespace llvm

namespace clscope::compiler {

/// What the instruction waits for, if it calls one of abi.h's barriers.
std::optional<BarrierSite::Kind> barrierKind(const llvm::Instruction& instruction);

/// The calls of abi.h's barriers, in the order of the function's text.
llvm::SmallVector<llvm::CallInst*> barriersIn(llvm::Function& entry);

/// Inlines every built-in that reaches a barrier, so that each call path has a barrier of its own, and numbers them.
void numberBarriers(PreparedKernel& kernel, llvm::Function& entry);

/// Makes each loop that polls an atomic or takes a lock yield in every iteration, so that the sub-group it waits for
/// gets its turn.
void yieldInWaitingLoops(PreparedKernel& kernel, llvm::Function& entry);

}  // namespace clscope::compiler
