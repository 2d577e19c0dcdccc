#pragma once

namespace llvm {
class Function;
}

namespace clscope::compiler {

/// Marks the loops that gain from being unrolled in full, for LLVM's pass. Returns whether there are any.
/// `eagerly` also takes the large nests around barriers, such as sorting networks, which are slow to compile.
bool requestUnrolling(llvm::Function& function, bool eagerly);

}  // namespace clscope::compiler
