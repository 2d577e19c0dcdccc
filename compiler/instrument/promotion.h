#pragma once

namespace llvm {
class Function;
}

namespace clscope::compiler {

/// Moves variables to registers, unless that could hide a bad access.
void promoteVariables(llvm::Function& entry);

}  // namespace clscope::compiler
