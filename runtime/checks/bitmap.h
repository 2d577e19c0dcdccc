#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <vector>

namespace clscope::runtime {

/// The positions from `begin` up to, but not including, `end`.
struct Span {
  int64_t begin;
  int64_t end;
};

/// A set of positions that is changed and tested a span at a time.
class Bitmap {
 public:
  Bitmap() = default;
  explicit Bitmap(uint64_t size) : words_((size + kWordBits - 1) / kWordBits) {}

  bool empty() const { return words_.empty(); }

  void set(Span span) {
    everyWord(span, [&](size_t index, uint64_t mask) { return (words_[index] |= mask) != 0; });
  }
  /// For a bitmap that several threads set.
  void setShared(Span span) {
    everyWord(span, [&](size_t index, uint64_t mask) {
      const std::atomic_ref word(words_[index]);
      if ((word.load(std::memory_order_relaxed) & mask) != mask) word.fetch_or(mask, std::memory_order_relaxed);
      return true;
    });
  }
  void clear(Span span) {
    everyWord(span, [&](size_t index, uint64_t mask) { return ((words_[index] &= ~mask) & mask) == 0; });
  }
  bool hasAll(Span span) const {
    return everyWord(span, [&](size_t index, uint64_t mask) { return (words_[index] & mask) == mask; });
  }
  bool hasAny(Span span) const {
    return !everyWord(span, [&](size_t index, uint64_t mask) { return (words_[index] & mask) == 0; });
  }

  /// The longest spans that are set, in ascending order.
  std::vector<Span> spans() const {
    std::vector<Span> found;
    for (size_t index = 0; index < words_.size(); ++index) {
      for (uint64_t word = words_[index]; word != 0; word &= word + (word & -word)) {
        const auto begin = static_cast<int64_t>(index * kWordBits + std::countr_zero(word));
        const int64_t end = begin + std::countr_one(word >> std::countr_zero(word));
        if (found.empty() || found.back().end != begin) found.push_back({begin, end});
        found.back().end = end;
      }
    }
    return found;
  }

 private:
  static constexpr int64_t kWordBits = 64;

  /// Stops at the first word for which `visit` gives false.
  static bool everyWord(Span span, auto visit) {
    for (int64_t at = span.begin; at < span.end;) {
      const int64_t count = std::min(kWordBits - (at & (kWordBits - 1)), span.end - at);
      if (!visit(at / kWordBits, ~uint64_t{0} >> (kWordBits - count) << (at & (kWordBits - 1)))) return false;
      at += count;
    }
    return true;
  }

  std::vector<uint64_t> words_;
};

}  // namespace clscope::runtime
