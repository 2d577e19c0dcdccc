#include "runtime/checks/races/screen_pages.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/launch/backup.h"

namespace clscope::runtime {

ScreenPages::ScreenPages(const Storage& storage) : storage_(&storage), table_(storage.summary->pageCount()) {
  const bool keepsValues = storage.scrutiny == Scrutiny::ScreenValues;
  const std::array<bool, PlaneCount> wanted{storage.hasPlainReads, storage.hasPlainWrites, storage.hasAtomics,
                                            keepsValues, keepsValues};
  for (size_t plane = 0; plane < PlaneCount; ++plane) {
    starts_[plane] = wanted[plane] ? static_cast<int>(std::exchange(pageTags_, pageTags_ + kCells)) : -1;
  }
}

ScreenPages::Planes ScreenPages::planesFor(Plane own) const {
  constexpr size_t kKinds = Atomic + 1;
  const auto [fewer, more] = std::minmax(starts_[(own + 1) % kKinds], starts_[(own + 2) % kKinds]);
  return {starts_[own], {more, fewer}, starts_[Mixed], starts_[Values]};
}

ScreenPages::Tag* ScreenPages::add(uint64_t number) {
  if (Backup* backup = storage_->lazyBackup) {
    const uint64_t bytes = storage_->summary->cellsPerPage() << storage_->cellShift;
    backup->save(number * bytes, (number + 1) * bytes);
  }
  if (spare_.empty()) {
    // Each chunk doubles the pages, up to a size that the system backs with huge ones.
    constexpr size_t kLargestChunk = size_t{8} << 20;
    const size_t count = std::clamp<size_t>(pageCount(), 4, kLargestChunk / pageBytes());
    const Pages& chunk = chunks_.emplace_back(count * pageBytes(), Contents::Any);
    for (size_t i = count; i-- > 0;) spare_.push_back(reinterpret_cast<Tag*>(chunk.data()) + i * pageTags_);
  }
  numbers_.push_back(number);
  Tag* page = table_[number] = spare_.back();
  spare_.pop_back();
  std::memset(page, 0, pageBytes());
  return page;
}

void ScreenPages::flush() {
  for (const uint64_t number : numbers_) {
    const Tag* page = spare_.emplace_back(std::exchange(table_[number], nullptr));
    const auto plane = [&](Plane which) { return has(which) ? page + starts_[which] : nullptr; };
    if (storage_->isLocal) continue;
    storage_->summary->add(number, {plane(Read), plane(Written), plane(Atomic), plane(Mixed), plane(Values)});
  }
  numbers_.clear();
}

}  // namespace clscope::runtime
