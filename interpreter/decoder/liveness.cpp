#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>

#include "interpreter/decoder/decoder.h"

namespace clscope::interpreter {
namespace {

using BlockSet = llvm::SmallPtrSet<const llvm::BasicBlock*, 16>;

/// Walks from the value's uses up to its definition.
BlockSet blocksLeftAlive(const llvm::Instruction& value) {
  BlockSet liveOut;
  llvm::SmallVector<const llvm::BasicBlock*> pending;
  for (const llvm::Use& use : value.uses()) {
    const auto* user = llvm::cast<llvm::Instruction>(use.getUser());
    if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(user)) {
      pending.push_back(phi->getIncomingBlock(use));
    } else if (user->getParent() != value.getParent()) {
      llvm::append_range(pending, llvm::predecessors(user->getParent()));
    }
  }
  while (!pending.empty()) {
    const llvm::BasicBlock* block = pending.pop_back_val();
    if (liveOut.insert(block).second && block != value.getParent()) {
      llvm::append_range(pending, llvm::predecessors(block));
    }
  }
  return liveOut;
}

bool isLiveAfter(const llvm::Instruction& value, const llvm::Instruction& barrier, const BlockSet& liveOut) {
  const llvm::BasicBlock* block = barrier.getParent();
  if (value.getParent() == block && !value.comesBefore(&barrier)) return false;
  return liveOut.contains(block) || llvm::any_of(value.users(), [&](const llvm::User* user) {
           const auto* instruction = llvm::cast<llvm::Instruction>(user);
           return instruction->getParent() == block && barrier.comesBefore(instruction);
         });
}

}  // namespace

std::vector<std::vector<const llvm::Value*>> liveAcross(const llvm::Function& entry,
                                                        std::span<const llvm::CallInst* const> barriers) {
  std::vector<std::vector<const llvm::Value*>> live(barriers.size());
  for (const llvm::Instruction& value : llvm::instructions(entry)) {
    if (value.use_empty()) continue;
    const BlockSet liveOut = blocksLeftAlive(value);
    for (size_t i = 0; i < barriers.size(); ++i) {
      if (isLiveAfter(value, *barriers[i], liveOut)) live[i].push_back(&value);
    }
  }
  return live;
}

}  // namespace clscope::interpreter
