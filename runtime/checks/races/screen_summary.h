#pragma once

#include <array>
#include <atomic>
#include <cstdlib>
#include <forward_list>
#include <memory>
#include <mutex>

#include "runtime/checks/races/scrutiny.h"

namespace clscope::runtime {

/// Zero-filled. The pages of a large one take no memory until they are touched.
template <typename T>
class SparseArray {
 public:
  SparseArray() = default;
  explicit SparseArray(size_t count) : elements_(static_cast<T*>(std::calloc(count, sizeof(T)))) {
    if (!elements_) throw std::bad_alloc();
  }

  T& operator[](size_t index) const { return elements_.get()[index]; }

 private:
  std::unique_ptr<T, decltype([](T* elements) { std::free(static_cast<void*>(elements)); })> elements_;
};

inline constexpr Doubt kWrittenTwice{Scrutiny::Screen, true};

/// What the groups that have ended did to one screened storage, in a few bits for each cell. Whatever order they come
/// in, the second of two that conflict raises a doubt.
class ScreenSummary {
 public:
  static constexpr unsigned kPageCells = 256;
  static constexpr unsigned kWordBits = 32;

  /// Each is an array over one page's cells, in which 0 means no, or is null if all are 0.
  struct Page {
    const uint32_t* read;
    const uint32_t* written;  ///< Under Scrutiny::ScreenOnce, each word has a bit for each of kWordBits cells.
    const uint32_t* atomic;
    const uint32_t* mixed;   ///< Different values were written.
    const uint32_t* values;  ///< The last that was written. Null if they are not kept.
  };

  ScreenSummary(uint64_t cellCount, Scrutiny scrutiny);

  uint64_t cellsPerPage() const { return uint64_t{kPageCells} * (scrutiny_ == Scrutiny::ScreenOnce ? kWordBits : 1); }
  uint64_t pageCount() const { return pageCount_; }
  /// Takes in what some groups did, which no earlier call has spoken of. Any thread may call it.
  void add(uint64_t number, const Page& page);

  void note(Doubt doubt);
  /// All that were noted, as one.
  Doubt doubt() const { return {needed_, spansGroups_}; }

 private:
  using Bits = std::array<uint32_t, kPageCells / kWordBits>;

  struct PageBits {
    Bits read;
    Bits written;
    Bits atomic;
    Bits mixed;
  };

  /// Neighbouring pages share one, so that workers with ranges of their own seldom pass its cache line around.
  struct alignas(64) Shard {
    std::mutex mutex;
    std::forward_list<PageBits> pages;
  };

  Shard& shardOf(uint64_t number) { return shards_[number / 64 % shards_.size()]; }
  void addWrites(uint64_t number, const uint32_t* bits);
  bool mergeValues(uint64_t firstCell, const uint32_t* values, uint32_t written, uint32_t writtenBefore);

  Scrutiny scrutiny_;
  uint64_t pageCount_;
  SparseArray<PageBits*> pages_;
  SparseArray<uint32_t> words_;  ///< The values written, or the bits of Scrutiny::ScreenOnce.
  std::array<Shard, 16> shards_;
  std::atomic<Scrutiny> needed_ = Scrutiny::None;
  std::atomic<bool> spansGroups_ = false;
};

}  // namespace clscope::runtime
