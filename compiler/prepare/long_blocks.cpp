#include "compiler/prepare/long_blocks.h"

#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

#include <utility>

namespace clscope::compiler {

using namespace llvm;

std::vector<BasicBlock*> splitLongBlocks(Function& function) {
  constexpr size_t kLong = 2000;
  constexpr size_t kPiece = 400;
  std::vector<BasicBlock*> pieces;
  for (BasicBlock& block : make_early_inc_range(function)) {
    if (block.size() < kLong) continue;
    size_t length = 0;
    // The variables stay in the first block, and so do the arguments before them.
    for (Instruction* at = &block.back(); at != nullptr && !isa<AllocaInst, PHINode>(at);) {
      Instruction* first = std::exchange(at, at->getPrevNode());
      if (++length % kPiece == 0) pieces.push_back(block.splitBasicBlock(first));
    }
  }
  return pieces;
}

}  // namespace clscope::compiler
