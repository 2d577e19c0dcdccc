#pragma once

namespace llvm {
class Function;
}

namespace clscope::compiler {

/// Turns each switch with very many cases into a search among short ones. Several of LLVM's passes take time with the
/// square of a switch's cases, and the interpreter tries them one by one.
void splitLongSwitches(llvm::Function& function);

}  // namespace clscope::compiler
