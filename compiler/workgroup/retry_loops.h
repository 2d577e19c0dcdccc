#pragma once

namespace llvm {
class Function;
}

namespace clscope::compiler {

/// Moves each loop that retries a compare-and-swap, as atomic addition of floats does, into a function of its own.
/// Vector code then calls it lane by lane; left in place, it would keep the whole kernel scalar.
void outlineRetryLoops(llvm::Function& entry);

}  // namespace clscope::compiler
