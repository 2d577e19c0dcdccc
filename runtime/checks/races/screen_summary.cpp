#include "runtime/checks/races/screen_summary.h"

#include <emmintrin.h>

#include "runtime/checks/lane_accesses.h"

namespace clscope::runtime {
namespace {

/// A bit for each of 32 words that is not 0.
uint32_t nonZeroBits(const uint32_t* words) {
  const auto isZero = [&](unsigned first) {
    return _mm_cmpeq_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(words + first)), _mm_setzero_si128());
  };
  const auto sixteen = [&](unsigned first) -> uint32_t {
    return _mm_movemask_epi8(_mm_packs_epi16(_mm_packs_epi32(isZero(first), isZero(first + 4)),
                                             _mm_packs_epi32(isZero(first + 8), isZero(first + 12))));
  };
  return ~(sixteen(0) | sixteen(16) << 16);
}

}  // namespace

ScreenSummary::ScreenSummary(uint64_t cellCount, Scrutiny scrutiny)
    : scrutiny_(scrutiny), pageCount_(cellCount / cellsPerPage() + 1) {
  if (scrutiny != Scrutiny::ScreenOnce) pages_ = SparseArray<PageBits*>(pageCount_);
  if (scrutiny != Scrutiny::Screen) words_ = SparseArray<uint32_t>(pageCount_ * kPageCells);
}

void ScreenSummary::addWrites(uint64_t number, const uint32_t* bits) {
  const std::scoped_lock lock(shardOf(number).mutex);
  uint32_t* all = &words_[number * kPageCells];
  uint32_t repeated = 0;
  for (size_t i = 0; i < kPageCells; ++i) {
    repeated |= all[i] & bits[i];
    all[i] |= bits[i];
  }
  if (repeated != 0) note(kWrittenTwice);
}

void ScreenSummary::add(uint64_t number, const Page& page) {
  if (scrutiny_ == Scrutiny::ScreenOnce) return addWrites(number, page.written);
  const auto bitsOf = [](const uint32_t* cells) {
    Bits bits{};
    for (size_t i = 0; i < bits.size() && cells != nullptr; ++i) bits[i] = nonZeroBits(cells + kWordBits * i);
    return bits;
  };
  const PageBits now{bitsOf(page.read), bitsOf(page.written), bitsOf(page.atomic), bitsOf(page.mixed)};

  const std::scoped_lock lock(shardOf(number).mutex);
  if (pages_[number] == nullptr) pages_[number] = &shardOf(number).pages.emplace_front();
  PageBits& all = *pages_[number];
  for (size_t i = 0; i < now.read.size() && page.values != nullptr; ++i) {
    const bool areMixed = ((now.mixed[i] | all.mixed[i]) & now.written[i] & all.written[i]) != 0;
    if (!mergeValues(number * kPageCells + kWordBits * i, page.values + kWordBits * i, now.written[i],
                     all.written[i]) ||
        areMixed) {
      note({Scrutiny::Exact, /*spansGroups=*/true});
    }
  }
  uint32_t conflicts = 0;
  uint32_t sharedWrites = 0;
  for (size_t i = 0; i < now.read.size(); ++i) {
    conflicts |= (now.read[i] & (all.written[i] | all.atomic[i])) | (now.written[i] & (all.read[i] | all.atomic[i])) |
                 (now.atomic[i] & (all.read[i] | all.written[i]));
    sharedWrites |= now.written[i] & all.written[i];
    all.read[i] |= now.read[i];
    all.written[i] |= now.written[i];
    all.atomic[i] |= now.atomic[i];
    all.mixed[i] |= now.mixed[i];
  }
  if (conflicts != 0) note({Scrutiny::Exact, /*spansGroups=*/true});
  if (sharedWrites != 0 && scrutiny_ == Scrutiny::Screen) note({Scrutiny::ScreenValues, /*spansGroups=*/true});
}

/// Gives whether the cells that were written before got the same values again.
bool ScreenSummary::mergeValues(uint64_t firstCell, const uint32_t* values, uint32_t written, uint32_t writtenBefore) {
  bool areEqual = true;
  forEachLane(written, [&](unsigned cell) {
    uint32_t& kept = words_[firstCell + cell];
    areEqual &= (writtenBefore >> cell & 1) == 0 || kept == values[cell];
    kept = values[cell];
  });
  return areEqual;
}

void ScreenSummary::note(Doubt doubt) {
  if (doubt.spansGroups && !spansGroups_) spansGroups_ = true;
  for (Scrutiny known = needed_; known < doubt.needed && !needed_.compare_exchange_weak(known, doubt.needed);) continue;
}

}  // namespace clscope::runtime
