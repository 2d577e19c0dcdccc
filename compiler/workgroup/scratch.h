#pragma once

#include "compiler/kernel_layout.h"
#include "compiler/workgroup/geometry.h"

namespace clscope::compiler {

/// Lays out the memory in which a group keeps what is each work-item's own. A slot is one work-item's place in it.
class Scratch {
 public:
  static constexpr const char* kSymbol = "__clscope_scratch";

  /// Without barriers a vector runs to its end before the next starts, so all vectors share the same slots.
  Scratch(llvm::Module& module, const GroupShape& group, Tile tile, bool hasBarriers);

  uint64_t slotCount() const { return slotCount_; }
  /// The running work-item's slot, as an i64.
  llvm::Value* emitSlot(llvm::IRBuilderBase& builder) const;

  /// Returns the offset. Throws std::length_error past the limit on a group's private memory.
  uint64_t allocate(uint64_t bytes);
  llvm::Constant* addressAt(uint64_t offset) const;
  uint64_t size() const { return end_ + kLocalMemorySlack; }

 private:
  llvm::GlobalVariable* symbol_;
  GroupShape group_;
  Tile tile_;
  bool hasBarriers_;
  uint32_t slotsPerRow_;
  uint64_t slotCount_;
  uint64_t end_ = kLocalMemorySlack;
};

/// Moves every alloca into scratch memory. An array that is only accessed by elements of one size has its work-items'
/// copies interleaved, so that the same index in all lanes is one contiguous access.
void placePrivateMemory(llvm::Function& function, Scratch& scratch, Tile tile);

}  // namespace clscope::compiler
