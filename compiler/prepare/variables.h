#pragma once

#include "compiler/prepared_kernel.h"

namespace clscope::compiler {

/// Turns __local variables into offsets in local memory, and program-scope variables into offsets in the program's
/// storage. Only constants stay in the module.
void placeVariables(PreparedKernel& kernel);

}  // namespace clscope::compiler
