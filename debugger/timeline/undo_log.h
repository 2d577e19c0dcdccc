#pragma once

#include <array>
#include <bitset>
#include <deque>
#include <optional>
#include <span>
#include <unordered_map>

#include "debugger/timeline/event.h"

namespace clscope::debugger {

/// What a launch's groups overwrote in global memory, so that it can be taken to the start of any of them and back.
///
/// The log holds kMaxEntries writes. Older ones are folded into one copy of each byte's first value, and going back
/// that far leads to the start of the launch.
class UndoLog {
 public:
  static constexpr size_t kMaxEntries = size_t{8} << 20U;

  /// Memory must be at the start of this group. What was undone can no longer be redone.
  void beginGroup(uint64_t group);
  void endGroup() { groupsKnown_ = group_ + 1; }
  /// Call it before overwriting these bytes.
  void save(std::span<std::byte> bytes);

  /// Returns the group at whose start the memory now is: this one, or 0.
  uint64_t rewindTo(uint64_t group);

  /// From the start of one group towards that of a later one, as far as the log knows. Returns the group reached.
  uint64_t redoTo(uint64_t from, uint64_t group);
  /// Memory must be at the start of this group.
  void forgetFuture(uint64_t group);

  /// A point inside a group, for undoSince().
  uint64_t savepoint() const { return foldedEntries_ + entriesDone_; }
  /// Undoes and forgets the writes since then. Does nothing and returns false if some were folded away.
  bool undoSince(uint64_t savepoint);

  /// The last group, of those not undone, that wrote any of these bytes.
  std::optional<uint64_t> lastWriter(const Address& address) const;
  /// Whether a write to them has been folded away.
  bool hasForgotten(const Address& address) const;

 private:
  static constexpr size_t kPageBytes = 4096;

  struct Entry {
    uint64_t address : 60;
    uint64_t size : 4;
    std::array<std::byte, 8> other;  ///< The old bytes or, while the write is undone, the new ones.

    void swapWithMemory();
  };

  struct Mark {
    uint64_t group;
    uint64_t firstEntry;  ///< Counts the folded entries too.
  };

  struct Page {
    std::bitset<kPageBytes> saved;
    std::array<std::byte, kPageBytes> bytes;
  };

  /// The index in `entries_` at which this group's writes, or those of the next that has any, start.
  size_t startOf(uint64_t group) const;
  void foldOldest();
  void restoreFirstValues();

  uint64_t group_ = 0;
  uint64_t groupsKnown_ = 0;
  std::deque<Entry> entries_;
  size_t entriesDone_ = 0;
  std::deque<Mark> marks_;
  uint64_t foldedEntries_ = 0;
  std::unordered_map<uintptr_t, Page> firstValues_;
  /// The first group whose writes are all still in the log.
  uint64_t earliestGroup_ = 0;
};

}  // namespace clscope::debugger
