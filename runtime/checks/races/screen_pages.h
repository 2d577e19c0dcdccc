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

  ScreenPages() = default;
  explicit ScreenPages(const Storage& storage);

  bool has(Plane plane) const { return starts_[plane] >= 0; }
  /// Add it to the address of a cell in the first plane.
  ptrdiff_t startOf(Plane plane) const { return starts_[plane]; }

  /// The cell's address in the first plane.
  Tag* at(uint64_t cell) {
    Tag* page = table_[cell / kCells];
    if (page == nullptr) [[unlikely]] {
      page = add(cell / kCells);
    }
    return page + cell % kCells;
  }

  size_t pageCount() const { return numbers_.size(); }
  size_t pageBytes() const { return pageTags_ * sizeof(Tag); }
  /// Forgets every tag. Those of global memory go to the storage's summary.
  void flush();

 private:
  Tag* add(uint64_t number);

  const Storage* storage_ = nullptr;
  std::array<int, PlaneCount> starts_{};
  size_t pageTags_ = 0;
  SparseArray<Tag*> table_;
  std::vector<uint64_t> numbers_;  ///< Of the pages in the table.
  std::vector<Tag*> spare_;
  std::vector<std::unique_ptr<Allocation>> chunks_;
};

}  // namespace clscope::runtime
