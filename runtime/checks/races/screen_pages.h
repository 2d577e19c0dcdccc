#pragma once

#include <vector>

#include "runtime/checks/launch_objects.h"

namespace clscope::runtime {

/// One worker's tags for one screened storage, in pages that are made when first touched and are used again.
///
/// A page holds a plane, which is an array over its cells, for each kind of access that the kernel makes there.
class ScreenPages {
 public:
  using Tag = uint32_t;
  enum Plane : uint8_t { Read, Written, Atomic, Mixed, Values, PlaneCount };
  static constexpr unsigned kCells = ScreenSummary::kPageCells;
  /// So many cells from any of a plane's can be read and written back, even past its end.
  static constexpr unsigned kVectorCells = 8;
  static_assert(kVectorCells * sizeof(Tag) <= Pages::kSlackBytes);

  /// The starts of the plane that one kind of access tags, and of those that it conflicts with. Missing ones are last.
  struct Planes {
    int own = -1;
    std::array<int, 2> others{-1, -1};
    int mixed = -1;
    int values = -1;
  };

  /// Finds cells. It is small, so that a loop can keep it in registers.
  struct Table {
    Tag* const* pages;
    ScreenPages* owner;

    /// The cell's address in the first plane. A plane's start is added to it.
    [[gnu::always_inline]] Tag* at(uint64_t cell) const {
      Tag* page = pages[cell / kCells];
      if (page == nullptr) [[unlikely]] {
        page = owner->add(cell / kCells);
      }
      return page + cell % kCells;
    }
  };

  explicit ScreenPages(const Storage& storage);

  bool has(Plane plane) const { return starts_[plane] >= 0; }
  Planes planesFor(Plane own) const;
  Table table() { return {&table_[0], this}; }

  bool outgrowsCache() const { return pageCount() * pageBytes() > size_t{1} << 20; }
  void prefetch(uint64_t cell) const {
    const Tag* page = table_[cell / kCells];
    for (size_t start = 0; page != nullptr && start < pageTags_; start += kCells)
      __builtin_prefetch(page + start + cell % kCells);
  }

  size_t pageCount() const { return numbers_.size(); }
  size_t pageBytes() const { return pageTags_ * sizeof(Tag); }
  /// Forgets every tag. Those of global memory go to the storage's summary.
  void flush();

 private:
  [[gnu::cold]] Tag* add(uint64_t number);

  const Storage* storage_ = nullptr;
  std::array<int, PlaneCount> starts_{};
  size_t pageTags_ = 0;
  SparseArray<Tag*> table_;
  std::vector<uint64_t> numbers_;  ///< Of the pages in the table.
  std::vector<Tag*> spare_;
  std::vector<Pages> chunks_;
};

}  // namespace clscope::runtime
