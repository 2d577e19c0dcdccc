#pragma once

namespace llvm {
class Function;
}

namespace clscope::compiler {

/// Gives the masks that steer control 32 bits for each lane, as comparisons make them and blends take them. On a
/// processor without mask registers LLVM would pack and unpack them at each use. No optimisation may follow.
void widenMasks(llvm::Function& function);

}  // namespace clscope::compiler
