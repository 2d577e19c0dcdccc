#include "runtime/checks/races/screen_lanes.h"

#include <algorithm>

namespace clscope::runtime {
namespace {

using Tag = ScreenPages::Tag;
using Plane = ScreenPages::Plane;

constexpr unsigned kMostLanes = 64;
constexpr unsigned kCells = ScreenPages::kCells;
constexpr unsigned kWidth = ScreenPages::kVectorCells;
using Tags [[gnu::vector_size(kWidth * sizeof(Tag))]] = Tag;
constexpr Tags kSteps{0, 1, 2, 3, 4, 5, 6, 7};

[[gnu::always_inline]] inline void note(const ScreenTarget& target, Doubt doubt) {
  if (doubt.needed != Scrutiny::None) [[unlikely]] {
    target.summary->note(doubt);
  }
}

/// Calls visit(lane, cell) with each lane's first cell. What the loop needs is copied, since a store to a tag might
/// change the original for all that the compiler knows.
[[gnu::always_inline]] inline void forEachCell(const ScreenTarget& target, const LaneAccesses& lanes, uint64_t mask,
                                               auto visit) {
  const uint64_t base = target.base;
  const unsigned shift = target.cellShift;
  if (const uint64_t* offsets = lanes.offsets) {
    for (; mask != 0; mask &= mask - 1)
      visit(std::countr_zero(mask), (base + offsets[std::countr_zero(mask)]) >> shift);
    return;
  }
  for (const uint64_t first = base + lanes.offset, stride = lanes.stride; mask != 0; mask &= mask - 1)
    visit(std::countr_zero(mask), (first + std::countr_zero(mask) * stride) >> shift);
}

/// Scrutiny::ScreenOnce, whose pages hold a bit for each cell.
struct WrittenOnce {
  static constexpr unsigned kBits = ScreenSummary::kWordBits;

  /// Gives the bits that were set before.
  [[gnu::always_inline]] static Tag mark(ScreenPages::Table table, uint64_t first, uint64_t count) {
    Tag repeated = 0;
    for (const uint64_t end = first + count; first < end;) {
      const auto width = static_cast<unsigned>(std::min<uint64_t>(end - first, kBits - first % kBits));
      const Tag bits = ~0U >> (kBits - width) << first % kBits;
      Tag& word = *table.at(first / kBits);
      repeated |= word & bits;
      word |= bits;
      first += width;
    }
    return repeated;
  }

  /// The words are all found before any is read, so that the processor fetches many at once.
  [[gnu::always_inline]] static Tag markCells(const ScreenTarget& target, const LaneAccesses& lanes) {
    const ScreenPages::Table table = target.pages->table();
    std::array<Tag*, kMostLanes> words;
    std::array<Tag, kMostLanes> bits;
    unsigned count = 0;
    forEachCell(target, lanes, lanes.mask, [&](unsigned, uint64_t cell) {
      bits[count] = 1U << cell % kBits;
      __builtin_prefetch(words[count++] = table.at(cell / kBits));
    });
    Tag repeated = 0;
    for (unsigned i = 0; i < count; ++i) repeated |= std::exchange(*words[i], *words[i] | bits[i]) & bits[i];
    return repeated;
  }

  [[gnu::always_inline]] static void touchBytes(const ScreenTarget& target, uint32_t /*item*/, uint64_t offset,
                                                uint64_t size) {
    if (mark(target.pages->table(), target.cellAt(offset), size >> target.cellShift) != 0) note(target, kWrittenTwice);
  }

  [[gnu::always_inline]] static void touchLanes(const ScreenTarget& target, const LaneAccesses& lanes) {
    if (isOneSpan(lanes)) {
      return touchBytes(target, 0, lanes.offsetOf(std::countr_zero(lanes.mask)),
                        lanes.size * std::popcount(lanes.mask));
    }
    const ScreenPages::Table table = target.pages->table();
    const uint64_t count = lanes.size >> target.cellShift;
    Tag repeated = 0;
    if (count == 1) {
      repeated = markCells(target, lanes);
    } else {
      forEachCell(target, lanes, lanes.mask, [&](unsigned, uint64_t cell) { repeated |= mark(table, cell, count); });
    }
    if (repeated != 0) note(target, kWrittenTwice);
  }
};

[[gnu::always_inline]] inline void prefetchScattered(const ScreenTarget& target, const LaneAccesses& lanes) {
  const ScreenPages& pages = *target.pages;
  if (lanes.offsets == nullptr || !pages.outgrowsCache()) return;
  forEachCell(target, lanes, lanes.mask, [&](unsigned, uint64_t cell) { pages.prefetch(cell); });
}

template <bool Writes, unsigned OtherPlanes>
struct Tagged {
  template <typename Tags>
  using SiteTagger = Tagger<Tags, Writes, OtherPlanes>;

  [[gnu::always_inline]] static void touchBytes(const ScreenTarget& target, uint32_t item, uint64_t offset,
                                                uint64_t size) {
    SiteTagger<Tag> tagger(*target.clock, target.planes);
    const ScreenPages::Table table = target.pages->table();
    const Tag self = target.clock->tagOf(item);
    for (uint64_t cell = target.cellAt(offset), end = target.cellAt(offset + size); cell < end; ++cell)
      tagger.touch(table.at(cell), self, true);
    note(target, tagger.doubt());
  }

  [[gnu::always_inline]] static void touchLanes(const ScreenTarget& target, const LaneAccesses& lanes) {
    const uint64_t count = lanes.size >> target.cellShift;
    const bool isRegular = lanes.offsets == nullptr;
    if (isRegular && lanes.stride == lanes.size && std::has_single_bit(count) && count <= kCells) {
      return note(target, tagRow(target, lanes, std::countr_zero(count)));
    }
    prefetchScattered(target, lanes);
    // Of lanes that all touch the same cells, two leave the tags that all would.
    const uint64_t mask =
        isRegular && lanes.stride == 0 ? (lanes.mask & -lanes.mask) | std::bit_floor(lanes.mask) : lanes.mask;
    note(target, count == 1 ? tagCells(target, lanes, mask) : tagSpans(target, lanes, mask, count));
  }

  /// For lanes that lie side by side, with `1 << laneShift` cells each.
  [[gnu::always_inline]] static Doubt tagRow(const ScreenTarget& target, const LaneAccesses& lanes,
                                             unsigned laneShift) {
    SiteTagger<Tags> tagger(*target.clock, target.planes);
    const ScreenPages::Table table = target.pages->table();
    const unsigned firstLane = std::countr_zero(lanes.mask);
    const uint64_t mask = lanes.mask >> firstLane;
    const uint64_t first = target.cellAt(lanes.offset + firstLane * lanes.stride);
    const Tag firstTag = target.clock->tagOf(lanes.firstItem + firstLane);
    const unsigned count = std::bit_width(mask) << laneShift;
    const bool hasGaps = (mask & (mask + 1)) != 0;
    for (unsigned done = 0; done < count;) {
      const unsigned end = std::min<uint64_t>(count, done + kCells - (first + done) % kCells);
      Tag* cells = table.at(first + done);
      for (; !hasGaps && done + kWidth <= end; done += kWidth, cells += kWidth)
        tagger.touch(cells, ((kSteps + done) >> laneShift) + firstTag, kSteps < kWidth);
      for (; done < end; done += kWidth, cells += kWidth) {
        const Tags lane = (kSteps + done) >> laneShift;
        const unsigned lowest = done >> laneShift;
        const Tags isOn = (Tags{} + static_cast<Tag>(mask >> lowest)) >> (lane - lowest) & 1;
        tagger.touch(cells, lane + firstTag, (kSteps + done < end) & (isOn != 0));
      }
      done = end;
    }
    return tagger.doubt();
  }

  [[gnu::always_inline]] static Doubt tagCells(const ScreenTarget& target, const LaneAccesses& lanes, uint64_t mask) {
    SiteTagger<Tag> tagger(*target.clock, target.planes);
    const ScreenPages::Table table = target.pages->table();
    const Tag firstTag = target.clock->tagOf(lanes.firstItem);
    forEachCell(target, lanes, mask,
                [&](unsigned lane, uint64_t cell) { tagger.touch(table.at(cell), firstTag + lane, true); });
    return tagger.doubt();
  }

  [[gnu::always_inline]] static Doubt tagSpans(const ScreenTarget& target, const LaneAccesses& lanes, uint64_t mask,
                                               uint64_t count) {
    SiteTagger<Tags> tagger(*target.clock, target.planes);
    const ScreenPages::Table table = target.pages->table();
    const Tag firstTag = target.clock->tagOf(lanes.firstItem);
    forEachCell(target, lanes, mask, [&](unsigned lane, uint64_t cell) __attribute__((always_inline)) {
      for (const uint64_t end = cell + count; cell < end;) {
        const auto width = static_cast<Tag>(std::min({uint64_t{kWidth}, end - cell, kCells - cell % kCells}));
        tagger.touch(table.at(cell), Tags{} + firstTag + lane, kSteps < width);
        cell += width;
      }
    });
    return tagger.doubt();
  }
};

/// Writes under Scrutiny::ScreenValues.
template <unsigned OtherPlanes>
struct Valued {
  [[gnu::always_inline]] static void touchLanes(const ScreenTarget& target, const LaneAccesses& lanes) {
    prefetchScattered(target, lanes);
    Tagger<Tag, true, OtherPlanes> tagger(*target.clock, target.planes);
    const ScreenPages::Table table = target.pages->table();
    const Tag firstTag = target.clock->tagOf(lanes.firstItem);
    const unsigned shift = target.cellShift;
    const uint64_t count = lanes.size >> shift;
    forEachCell(target, lanes, lanes.mask, [&](unsigned lane, uint64_t cell) __attribute__((always_inline)) {
      for (uint64_t i = 0; i < count; ++i)
        tagger.write(table.at(cell + i), firstTag + lane, valueOf(lanes, lane, i << shift, 1U << shift));
    });
    note(target, tagger.doubt());
  }
};

template <auto Function, typename... Arguments>
[[gnu::target("arch=x86-64-v3")]] auto withAvx2(Arguments... arguments) {
  return Function(arguments...);
}

template <auto Function, typename Result, typename... Arguments>
void chooseForProcessor(Result (*&chosen)(Arguments...)) {
  chosen = __builtin_cpu_supports("x86-64-v3") ? withAvx2<Function, Arguments...> : Function;
}

template <typename Loops>
[[gnu::always_inline]] inline unsigned touchAndCount(const ScreenTarget& target, const LaneAccesses& lanes) {
  Loops::touchLanes(target, lanes);
  return std::popcount(lanes.mask);
}

template <typename Loops>
void use(ScreenTarget& target) {
  chooseForProcessor<touchAndCount<Loops>>(target.touchLanes);
  if constexpr (requires { Loops::touchBytes; }) chooseForProcessor<Loops::touchBytes>(target.touchBytes);
}

template <unsigned OtherPlanes>
void useTags(ScreenTarget& target, Plane own) {
  if (own != Plane::Written) return use<Tagged<false, OtherPlanes>>(target);
  target.pages->has(Plane::Values) ? use<Valued<OtherPlanes>>(target) : use<Tagged<true, OtherPlanes>>(target);
}

}  // namespace

ScreenTarget screenTargetFor(const LaunchObject& object, Plane own, ScreenPages& pages, const ScreenClock& clock) {
  const Storage& storage = *object.storage;
  ScreenTarget target{.pages = &pages,
                      .clock = &clock,
                      .summary = storage.summary.get(),
                      .base = object.storageOffset + object.start,
                      .cellShift = storage.cellShift,
                      .planes = pages.planesFor(own)};
  if (storage.scrutiny == Scrutiny::ScreenOnce) {
    use<WrittenOnce>(target);
  } else {
    constexpr std::array kByOtherPlanes{useTags<0>, useTags<1>, useTags<2>};
    kByOtherPlanes.at(std::ranges::count_if(target.planes.others, [](int start) { return start >= 0; }))(target, own);
  }
  return target;
}

}  // namespace clscope::runtime
