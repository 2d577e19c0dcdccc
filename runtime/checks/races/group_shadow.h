#pragma once

#include <array>
#include <vector>

#include "compiler/instrument/check_plan.h"
#include "runtime/checks/races/role.h"

namespace clscope::runtime {

struct Storage;

/// An access, as a work-group's race detector remembers it.
struct Stamp {
  static constexpr unsigned kItemBits = 32 - compiler::kSiteBits;
  /// Stands in for the work-item in the accesses of an async copy.
  static constexpr uint32_t kCopier = (1U << kItemBits) - 1;

  uint32_t time = 0;  ///< 0 for no access.
  uint32_t item : kItemBits = 0;
  uint32_t site : compiler::kSiteBits = 0;
};

/// The recent accesses to the cells that a work-group touches. It takes memory for those alone, and reuses it.
class GroupShadow {
 public:
  static constexpr unsigned kBlockCells = 16;
  /// Two accesses of each role are enough to find a race: whoever comes next is not the same work-item as both.
  static constexpr unsigned kSlots = 2;

  struct Block {
    Storage* storage;
    uint64_t number;  ///< Its first cell's, divided by kBlockCells.
    std::array<std::array<uint32_t, kSlots>, kRoleCount> rows{};
    uint32_t valueRow = 0;
    uint32_t slot = 0;  ///< In the hash table.
    uint16_t isTouched = 0;
    /// By cell: its last writer stored different values since its last barrier; the group ever stored different ones.
    uint16_t isMixed = 0;
    uint16_t wasMixed = 0;
  };

  Block& blockAt(Storage& storage, uint64_t number) {
    for (size_t slot = hash(storage, number);; slot = (slot + 1) & (table_.size() - 1)) {
      if (table_[slot] == 0) return add(storage, number, slot);
      Block& block = blocks_[table_[slot] - 1];
      if (block.number == number && block.storage == &storage) return block;
    }
  }

  Stamp stamp(const Block& block, size_t role, unsigned slot, unsigned cell) const {
    return stamps_[block.rows[role][slot]][cell];
  }
  void setStamp(Block& block, size_t role, unsigned slot, unsigned cell, Stamp stamp) {
    rowAt(stamps_, block.rows[role][slot])[cell] = stamp;
  }
  /// What the last plain write stored.
  uint32_t value(const Block& block, unsigned cell) const { return values_[block.valueRow][cell]; }
  void setValue(Block& block, unsigned cell, uint32_t value) { rowAt(values_, block.valueRow)[cell] = value; }

  const std::vector<Block>& blocks() const { return blocks_; }
  void clear();

 private:
  static constexpr unsigned kFirstTableBits = 8;

  /// Row 0 stays empty, and stands for every row that was never set.
  template <typename Row>
  static Row& rowAt(std::vector<Row>& rows, uint32_t& index) {
    if (index == 0) {
      index = rows.size();
      rows.emplace_back();
    }
    return rows[index];
  }

  size_t hash(const Storage& storage, uint64_t number) const {
    return (number + reinterpret_cast<uintptr_t>(&storage)) * 0x9e3779b97f4a7c15 >> (64 - tableBits_);
  }
  Block& add(Storage& storage, uint64_t number, size_t slot);

  unsigned tableBits_ = kFirstTableBits;
  std::vector<uint32_t> table_ = std::vector<uint32_t>(1U << kFirstTableBits);  ///< Indices of blocks, plus one.
  std::vector<Block> blocks_;
  std::vector<std::array<Stamp, kBlockCells>> stamps_{1};
  std::vector<std::array<uint32_t, kBlockCells>> values_{1};
};

}  // namespace clscope::runtime
