#pragma once

namespace llvm {
class Function;
}

namespace clscope::compiler {

/// Makes each block that abandons the group, or cannot be reached, call abi::kAbandon and then seem to go on with the
/// work-items that did not enter it. As a way out of the function it would make every loop around it divergent.
void rejoinDeadEnds(llvm::Function& function);

}  // namespace clscope::compiler
