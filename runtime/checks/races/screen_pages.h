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
  };

  explicit ScreenPages(const Storage& storage);

  bool has(Plane plane) const { return starts_[plane] >= 0; }
  /// Add it to the address of a cell in the first plane.
  ptrdiff_t startOf(Plane plane) const { return starts_[plane]; }
  const Planes& planesFor(Plane own) const { return planes_[own]; }

  /// The cell's address in the first plane.
  Tag* at(uint64_t cell) {
    Tag* page = table_[cell / kCells];
    if (page == nullptr) [[unlikely]] {
      page = add(cell / kCells);
    }
    return page + cell % kCells;
  }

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
  Tag* add(uint64_t number);

  const Storage* storage_ = nullptr;
  std::array<int, PlaneCount> starts_{};
  std::array<Planes, Atomic + 1> planes_;
  size_t pageTags_ = 0;
  SparseArray<Tag*> table_;
  std::vector<uint64_t> numbers_;  ///< Of the pages in the table.
  std::vector<Tag*> spare_;
  std::vector<Pages> chunks_;
};

}  // namespace clscope::runtime
