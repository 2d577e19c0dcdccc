#pragma once

#include "compiler/jit/specialisation.h"

namespace llvm {
class Function;
}

namespace clscope::compiler {

/// Replaces the known fields of the launch block with constants, and gives ids and sizes their ranges. Each other field
/// is loaded once, at the start. All calls must be inlined.
void applyLaunchConstants(llvm::Function& entry, const Specialisation& specialisation);

}  // namespace clscope::compiler
