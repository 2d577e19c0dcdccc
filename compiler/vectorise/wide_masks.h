#pragma once

namespace llvm {
class Function;
}

namespace clscope::compiler {

/// Passes masks from block to block with 32 bits for each lane, as comparisons make them and blends take them. On a
/// processor without mask registers LLVM would pack and unpack them at each edge. No optimisation may follow.
void widenMasksBetweenBlocks(llvm::Function& function);

}  // namespace clscope::compiler
