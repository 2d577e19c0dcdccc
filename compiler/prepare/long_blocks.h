#pragma once

#include <vector>

namespace llvm {
class BasicBlock;
class Function;
}  // namespace llvm

namespace clscope::compiler {

/// Cuts the blocks of thousands of instructions that generated kernels have into pieces, and gives the new blocks.
/// Much of LLVM takes time in proportion to the square of a block's length.
std::vector<llvm::BasicBlock*> splitLongBlocks(llvm::Function& function);

}  // namespace clscope::compiler
