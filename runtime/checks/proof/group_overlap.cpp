#include "runtime/checks/proof/group_overlap.h"

#include <algorithm>

namespace clscope::runtime {
namespace {

constexpr int64_t kCellsPerWord = 64;

Span extentOf(const Stream& stream) {
  Span extent{INT64_MAX, INT64_MIN};
  for (const std::vector<Span>& spans : stream.bytes) {
    if (!spans.empty()) extent = {std::min(extent.begin, spans.front().begin), std::max(extent.end, spans.back().end)};
  }
  return extent;
}

/// Whether each step to another group leaps over everything that the smaller steps cover.
bool tilesWithoutOverlap(const BoxStream& groups) {
  std::array<size_t, kAxisCount> order{0, 1, 2, kIterationAxis};
  std::ranges::sort(order, {}, [&](size_t d) { return std::abs(groups.stream.step[d]); });
  const Span extent = extentOf(groups.stream);
  int64_t covered = extent.end - extent.begin;
  for (const size_t d : order) {
    const int64_t step = std::abs(groups.stream.step[d]);
    if (groups.countAlong(d) > 1 && step < covered) return false;
    covered += step * static_cast<int64_t>(groups.countAlong(d) - 1);
  }
  return true;
}

bool hasConflictingTouches(std::span<const BoxStream* const> streams) {
  const auto has = [&](Touch touch) {
    return std::ranges::any_of(
        streams, [&](const BoxStream* groups) { return !groups->stream.bytes[static_cast<size_t>(touch)].empty(); });
  };
  return has(Touch::Write) || std::ranges::count_if(std::array{Touch::Read, Touch::Atomic, Touch::SameWrite}, has) > 1;
}

/// Whether a row of groups along this axis touches whole spans, and has no conflict within it.
bool formsRow(const BoxStream& groups, size_t axis) {
  const int64_t step = std::abs(groups.stream.step[axis]);
  const bool mayConflict = hasConflictingTouches(std::array{&groups});
  std::vector<int64_t> starts;
  for (const std::vector<Span>& spans : groups.stream.bytes) {
    for (const Span& span : spans) {
      if (mayConflict ? span.end - span.begin != step : span.end - span.begin < step) return false;
      starts.push_back(span.begin);
    }
  }
  std::ranges::sort(starts);
  const int64_t length = step * static_cast<int64_t>(groups.countAlong(axis));
  const auto overlap = [&](int64_t first, int64_t second) { return first != second && second - first < length; };
  return !mayConflict || std::ranges::adjacent_find(starts, overlap) == starts.end();
}

/// The same accesses, as if each such row were one group.
BoxStream withRowsJoined(BoxStream groups) {
  for (size_t axis = 0; axis < kAxisCount; ++axis) {
    if (groups.countAlong(axis) == 1 || !formsRow(groups, axis)) continue;
    const int64_t reach = groups.stream.step[axis] * static_cast<int64_t>(groups.countAlong(axis) - 1);
    for (std::vector<Span>& spans : groups.stream.bytes) {
      for (Span& span : spans) (reach < 0 ? span.begin : span.end) += reach;
    }
    (axis == kIterationAxis ? groups.stream.iterations : groups.box.count[axis]) = 1;
  }
  return groups;
}

/// Marks the cells that each group touches, one group after another.
class Sweep {
 public:
  Sweep(const Storage& storage, std::span<const BoxStream> streams) : storage_(storage) {
    Span whole{INT64_MAX, 0};
    for (const BoxStream& groups : streams) {
      Span extent = extentOf(groups.stream);
      for (size_t d = 0; d < kAxisCount; ++d) {
        const int64_t reach = groups.stream.step[d] * static_cast<int64_t>(groups.countAlong(d) - 1);
        (reach < 0 ? extent.begin : extent.end) += reach;
      }
      whole = {std::min(whole.begin, extent.begin), std::max(whole.end, extent.end)};
      for (const std::vector<Span>& spans : groups.stream.bytes) {
        for (const Span& span : spans) {
          const int64_t words = 4 + (storage.cellsOf(span).end - storage.cellsOf(span).begin) / kCellsPerWord;
          work_ += static_cast<double>(words) * static_cast<double>(volume(groups.box.count)) *
                   static_cast<double>(groups.stream.iterations);
        }
      }
    }
    cells_ =
        storage.cellsOf({std::max<int64_t>(whole.begin, 0), std::min(whole.end, static_cast<int64_t>(storage.size))});
  }

  /// In words of a bitmap.
  double work() const { return work_; }

  /// Gives whether the stream conflicts with itself or with those before it.
  bool add(const BoxStream& groups) {
    bool conflicts = false;
    const Steps& step = groups.stream.step;
    const uint64_t count = volume(groups.box.count);
    for (uint64_t index = 0; index < count * groups.stream.iterations; ++index) {
      const Size3 id = idAtIndex(index % count, groups.box.count);
      const auto shift = static_cast<int64_t>(id[0] * step[0] + id[1] * step[1] + id[2] * step[2] +
                                              index / count * step[kIterationAxis]);
      forEachSpan(groups.stream, shift, [&](size_t touch, Span cells) {
        for (size_t other = 0; other < kTouchCount && !conflicts; ++other) {
          conflicts = conflict(static_cast<Touch>(touch), static_cast<Touch>(other)) && !touched_[other].empty() &&
                      touched_[other].hasAny(cells);
        }
      });
      forEachSpan(groups.stream, shift, [&](size_t touch, Span cells) {
        if (touched_[touch].empty()) touched_[touch] = Bitmap(cells_.end - cells_.begin);
        touched_[touch].set(cells);
      });
    }
    return conflicts;
  }

  std::vector<Span> bytesTouched(Touch touch) const {
    std::vector<Span> spans = touched_[static_cast<size_t>(touch)].spans();
    for (Span& span : spans) {
      span = {(span.begin + cells_.begin) << storage_.cellShift, (span.end + cells_.begin) << storage_.cellShift};
    }
    return spans;
  }

 private:
  void forEachSpan(const Stream& stream, int64_t shift, auto visit) const {
    for (size_t touch = 0; touch < kTouchCount; ++touch) {
      for (const Span& bytes : stream.bytes[touch]) {
        const Span cells = storage_.cellsOf({bytes.begin + shift, bytes.end + shift});
        const Span inside{std::max(cells.begin, cells_.begin) - cells_.begin,
                          std::min(cells.end, cells_.end) - cells_.begin};
        if (inside.begin < inside.end) visit(touch, inside);
      }
    }
  }

  const Storage& storage_;
  Span cells_{};
  double work_ = 0;
  std::array<Bitmap, kTouchCount> touched_;
};

}  // namespace

Overlap findOverlap(const Storage& storage, std::span<const BoxStream* const> streams, bool wantsFootprint,
                    double mostWords) {
  if (streams.empty()) return {false, Footprint{}};
  const bool isPlain = !hasConflictingTouches(streams) || (streams.size() == 1 && tilesWithoutOverlap(*streams[0]));
  if (isPlain && !wantsFootprint) return {false};

  std::vector<BoxStream> rows;
  for (const BoxStream* groups : streams) rows.push_back(withRowsJoined(*groups));
  Sweep sweep(storage, rows);
  if (sweep.work() > mostWords) return {!isPlain};
  Overlap overlap{false};
  for (const BoxStream& groups : rows) overlap.mayConflict |= sweep.add(groups);
  if (wantsFootprint) overlap.footprint = {sweep.bytesTouched(Touch::Read), sweep.bytesTouched(Touch::Write)};
  return overlap;
}

}  // namespace clscope::runtime
