#include "runtime/checks/races/group_shadow.h"

namespace clscope::runtime {

GroupShadow::Block& GroupShadow::add(Storage& storage, uint64_t number, size_t slot) {
  blocks_.push_back({.storage = &storage, .number = number, .slot = static_cast<uint32_t>(slot)});
  table_[slot] = blocks_.size();
  if (blocks_.size() * 4 <= table_.size()) return blocks_.back();

  table_.assign(size_t{1} << ++tableBits_, 0);
  for (size_t index = 0; index < blocks_.size(); ++index) {
    Block& block = blocks_[index];
    block.slot = hash(*block.storage, block.number);
    while (table_[block.slot] != 0) block.slot = (block.slot + 1) & (table_.size() - 1);
    table_[block.slot] = index + 1;
  }
  return blocks_.back();
}

void GroupShadow::clear() {
  for (const Block& block : blocks_) table_[block.slot] = 0;
  blocks_.clear();
  stamps_.resize(1);
  values_.resize(1);
}

}  // namespace clscope::runtime
