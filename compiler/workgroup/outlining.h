#pragma once

namespace llvm {
class Function;
}

namespace clscope::compiler {

/// Moves what is better run lane by lane out of a normalised kernel, into functions that vector code calls:
/// - loops that retry a compare-and-swap, as atomic addition of floats does, which would keep the whole kernel scalar;
/// - long branches that are seldom taken, such as the sine of a huge angle, whose vector code is slow to compile.
void outlineSerialCode(llvm::Function& entry);

}  // namespace clscope::compiler
