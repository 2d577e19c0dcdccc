// A kernel that reaches __builtin_trap or __builtin_unreachable says so and abandons its group, in every mode.
#pragma once

#include "compiler/prepared_kernel.h"

namespace llvm {
class Function;
}

namespace clscope::compiler {

/// Takes the worker, a site that means nothing, the linear local id, and the place's file name, line and column.
inline constexpr const char* kTrapHook = "__clscope_host_trap";

/// Makes a trap of each place that claims to be unreachable. Call it while `entry` holds only the user's code.
void trapWhereUnreachable(llvm::Function& entry);

/// Call it after the checks have been added, which know a trap but not what replaces it.
void reportTraps(PreparedKernel& kernel);

}  // namespace clscope::compiler
