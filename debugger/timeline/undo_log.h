#pragma once

#include <array>
#include <bitset>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "debugger/timeline/event.h"

namespace clscope::debugger {

/// What a launch's groups overwrote in global memory, so that it can be put back to the start of any of them.
///
/// The log holds kMaxEntries writes. Older ones are folded into one copy of each byte's first value, and going back
/// that far leads to the start of the launch.
class UndoLog {
 public:
  static constexpr size_t kMaxEntries = size_t{8} << 20U;

  /// Groups must come in ascending order.
  void beginGroup(uint64_t group) { group_ = group; }
  /// Call it before overwriting these bytes.
  void save(std::span<std::byte> bytes);

  /// Returns the group at whose start the memory now is: this one, or 0.
  uint64_t rewindTo(uint64_t group);

  /// The last group in the log that wrote any of these bytes.
  std::optional<uint64_t> lastWriter(const Address& address) const;
  /// Whether a write to them has been folded away.
  bool hasForgotten(const Address& address) const;

 private:
  static constexpr size_t kPageBytes = 4096;

  struct Entry {
    uint64_t address : 60;
    uint64_t size : 4;
    std::array<std::byte, 8> old;
  };

  struct Mark {
    uint64_t group;
    uint64_t firstEntry;  ///< Counts the folded entries too.
  };

  struct Page {
    std::bitset<kPageBytes> saved;
    std::array<std::byte, kPageBytes> bytes;
  };

  void foldOldest();
  void restoreFirstValues();

  uint64_t group_ = 0;
  std::deque<Entry> entries_;
  std::deque<Mark> marks_;
  uint64_t foldedEntries_ = 0;
  std::unordered_map<uintptr_t, Page> firstValues_;
  /// The first group whose writes are all still in the log.
  uint64_t earliestGroup_ = 0;
};

}  // namespace clscope::debugger
