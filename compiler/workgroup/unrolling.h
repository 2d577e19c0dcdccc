#pragma once

namespace llvm {
class Function;
}

namespace clscope::compiler {

/// Marks the loops that gain from being unrolled in full, for LLVM's pass. Returns whether there are any.
bool requestUnrolling(llvm::Function& function);

}  // namespace clscope::compiler
