#include "runtime/checks/races/race_screen.h"

#include <algorithm>

#include "runtime/launch/worker_pool.h"

namespace clscope::runtime {
namespace {

using Tag = RaceScreen::Tag;
using Plane = RaceScreen::Plane;
using Target = RaceScreen::Target;

constexpr unsigned kWidth = ScreenPages::kVectorCells;
using Tags [[gnu::vector_size(kWidth * sizeof(Tag))]] = Tag;
constexpr Tags kSteps{0, 1, 2, 3, 4, 5, 6, 7};

constexpr Tag kLateTag = Tag{1} << 30;

/// For lanes that lie side by side, with `1 << laneShift` cells each.
[[gnu::always_inline]] inline Doubt tagRow(const Target& target, Plane own, const LaneAccesses& lanes,
                                           unsigned laneShift) {
  Tagger<Tags> tagger(*target.clock, *target.pages, own);
  const unsigned firstLane = std::countr_zero(lanes.mask);
  const uint64_t mask = lanes.mask >> firstLane;
  const uint64_t first = target.cellAt(lanes.offsetOf(firstLane));
  const Tag firstTag = target.clock->tagOf(lanes.firstItem + firstLane);
  const unsigned count = std::bit_width(mask) << laneShift;
  const bool hasGaps = (mask & (mask + 1)) != 0;
  for (unsigned done = 0; done < count;) {
    const unsigned end = std::min<uint64_t>(count, done + ScreenPages::kCells - (first + done) % ScreenPages::kCells);
    for (Tag* cells = target.pages->at(first + done); done < end; done += kWidth, cells += kWidth) {
      const Tags lane = (kSteps + done) >> laneShift;
      auto isActive = kSteps + done < end;
      if (hasGaps) {
        const unsigned lowest = done >> laneShift;
        isActive &= ((Tags{} + static_cast<Tag>(mask >> lowest)) >> (lane - lowest) & 1) != 0;
      }
      tagger.touch(cells, lane + firstTag, isActive);
    }
    done = end;
  }
  return tagger.doubt();
}

/// Calls touch(tagger, lane, cell, tag) for each lane's first cell.
template <typename Tags>
[[gnu::always_inline]] inline Doubt tagLanes(const Target& shared, Plane own, const LaneAccesses& lanes, uint64_t mask,
                                             auto touch) {
  // A copy stays in registers, where the original might be changed by a store to a tag.
  const Target target = shared;
  Tagger<Tags> tagger(*target.clock, *target.pages, own);
  const Tag firstTag = target.clock->tagOf(lanes.firstItem);
  for (; mask != 0; mask &= mask - 1) {
    const unsigned lane = std::countr_zero(mask);
    touch(tagger, lane, target.cellAt(lanes.offsetOf(lane)), firstTag + lane);
  }
  return tagger.doubt();
}

[[gnu::always_inline]] inline Doubt markWrites(const Target& shared, const LaneAccesses& lanes) {
  const Target target = shared;
  bool isRepeated = false;
  if (isOneSpan(lanes)) {
    const uint64_t offset = lanes.offsetOf(std::countr_zero(lanes.mask));
    isRepeated = markWritten(*target.pages, target.cellAt(offset),
                             target.cellAt(offset + lanes.size * std::popcount(lanes.mask)));
  } else {
    const uint64_t count = lanes.size >> target.cellShift;
    for (uint64_t mask = lanes.mask; mask != 0; mask &= mask - 1) {
      const uint64_t cell = target.cellAt(lanes.offsetOf(std::countr_zero(mask)));
      isRepeated |=
          count == 1 ? markWritten(*target.pages, cell, cell + 1) : markWritten(*target.pages, cell, cell + count);
    }
  }
  return isRepeated ? kWrittenTwice : Doubt{};
}

[[gnu::always_inline]] inline Doubt tag(const Target& target, Plane own, const LaneAccesses& lanes) {
  ScreenPages& pages = *target.pages;
  const unsigned shift = target.cellShift;
  const uint64_t count = lanes.size >> shift;
  const bool isRegular = lanes.offsets == nullptr;
  if (!isRegular && pages.outgrowsCache()) {
    for (uint64_t mask = lanes.mask; mask != 0; mask &= mask - 1)
      pages.prefetch(target.cellAt(lanes.offsets[std::countr_zero(mask)]));
  }
  if (own == Plane::Written && pages.has(Plane::Values)) {
    return tagLanes<Tag>(
        target, own, lanes, lanes.mask, [&](Tagger<Tag>& tagger, unsigned lane, uint64_t cell, Tag self) {
          for (uint64_t i = 0; i < count; ++i)
            tagger.write(pages.at(cell + i), self, valueOf(lanes, lane, i << shift, 1U << shift), pages);
        });
  }
  if (isRegular && lanes.stride == lanes.size && std::has_single_bit(count) && count <= ScreenPages::kCells) {
    return tagRow(target, own, lanes, std::countr_zero(count));
  }
  // Of lanes that all touch the same cells, two leave the tags that all would.
  const uint64_t mask =
      isRegular && lanes.stride == 0 ? (lanes.mask & -lanes.mask) | std::bit_floor(lanes.mask) : lanes.mask;
  if (count == 1) {
    return tagLanes<Tag>(target, own, lanes, mask, [&](Tagger<Tag>& tagger, unsigned, uint64_t cell, Tag self) {
      tagger.touch(pages.at(cell), self, true);
    });
  }
  return tagLanes<Tags>(target, own, lanes, mask,
                        [&](Tagger<Tags>& tagger, unsigned, uint64_t first, Tag self) __attribute__((always_inline)) {
                          for (uint64_t cell = first, end = first + count; cell < end;) {
                            const auto width = static_cast<Tag>(std::min(
                                {uint64_t{kWidth}, end - cell, ScreenPages::kCells - cell % ScreenPages::kCells}));
                            tagger.touch(pages.at(cell), Tags{} + self, kSteps < width);
                            cell += width;
                          }
                        });
}

[[gnu::always_inline]] inline unsigned touchLanes(const Target& target, Plane own, const LaneAccesses& lanes) {
  target.note(target.isWrittenOnce ? markWrites(target, lanes) : tag(target, own, lanes));
  return std::popcount(lanes.mask);
}

[[gnu::target("arch=x86-64-v3")]] unsigned touchLanesWithAvx2(const Target& target, Plane own,
                                                              const LaneAccesses& lanes) {
  return touchLanes(target, own, lanes);
}

}  // namespace

RaceScreen::RaceScreen(const CheckedLaunch& launch)
    : tagsPerPhase_(volume(launch.range.local) + 1),
      touchLanes_(__builtin_cpu_supports("x86-64-v3") ? touchLanesWithAvx2 : touchLanes) {
  for (const compiler::Site& site : launch.plan.sites) {
    const bool isAtomic = site.scope != compiler::Scope::None;
    planes_.push_back(isAtomic ? Plane::Atomic : site.writes() ? Plane::Written : Plane::Read);
  }
  for (const SiteId site : launch.excusedSites) planes_[site] = kExcused;

  size_t wholeBytes = 0;
  for (const Storage& storage : launch.objects.storages()) {
    if (!storage.isScreened()) continue;
    wholeBytes +=
        shadows_.emplace_back(&storage, ScreenPages(storage)).tagBytesPerPage() * storage.summary->pageCount();
  }
  // Scattered accesses would have every worker shadow everything.
  constexpr size_t kAlwaysAllowedBytes = size_t{64} << 20;
  mostBytes_ = std::max(2 * wholeBytes, kAlwaysAllowedBytes) / workerCount();

  for (const LaunchObject& object : launch.objects.planned()) {
    Target& target = targets_.emplace_back();
    const auto shadow = std::ranges::find(shadows_, object.storage, &Shadow::storage);
    if (shadow == shadows_.end()) continue;
    const Storage& storage = *shadow->storage;
    target = {.pages = &shadow->pages,
              .clock = &shadow->clock,
              .summary = storage.summary.get(),
              .base = object.storageOffset + object.start,
              .cellShift = storage.cellShift,
              .isWrittenOnce = storage.scrutiny == Scrutiny::ScreenOnce,
              .needsNothingElse = storage.scrutiny != Scrutiny::ScreenValues && storage.cellsRead.empty()};
  }
}

void RaceScreen::beginGroup(uint64_t accessesSoFar) {
  if (shouldFlush(accessesSoFar - accessesAtFlush_)) {
    flush();
    accessesAtFlush_ = accessesSoFar;
  }
  for (Shadow& shadow : shadows_) {
    advance(shadow);
    if (!shadow.storage->isLocal) shadow.clock.group = shadow.clock.phase;
  }
}

void RaceScreen::barrier(uint32_t fences) {
  for (Shadow& shadow : shadows_) {
    if ((fences & compiler::fenceFor(shadow.storage->isLocal)) != 0 || shadow.storage->takesAnyFence) advance(shadow);
  }
}

void RaceScreen::flush() {
  for (Shadow& shadow : shadows_) {
    if (!shadow.storage->isLocal) shadow.flush();
  }
}

size_t RaceScreen::Shadow::tagBytesPerPage() const {
  return pages.pageBytes() * (storage->scrutiny == Scrutiny::ScreenOnce ? ScreenSummary::kWordBits : 1);
}

void RaceScreen::Shadow::flush() {
  pages.flush();
  clock = {.group = storage->isLocal ? 0U : 1U};
}

void RaceScreen::advance(Shadow& shadow) const {
  // In global memory a group with millions of barriers is then taken for two, which can only raise more doubts.
  if (shadow.clock.phase > 2 * kLateTag) shadow.flush();
  shadow.clock.phase += tagsPerPhase_;
}

/// Pages that are flushed early are used again while they are in the cache, but each byte flushed takes time.
bool RaceScreen::shouldFlush(uint64_t accesses) const {
  constexpr size_t kCachedBytes = size_t{128} << 10;
  constexpr size_t kBytesPerAccess = 16;
  size_t bytes = 0;
  size_t tagBytes = 0;
  for (const Shadow& shadow : shadows_) {
    if (shadow.storage->isLocal) continue;
    if (shadow.clock.phase > kLateTag) return true;
    bytes += shadow.pages.pageCount() * shadow.pages.pageBytes();
    tagBytes += shadow.pages.pageCount() * shadow.tagBytesPerPage();
  }
  return bytes > mostBytes_ || (bytes > kCachedBytes && accesses > tagBytes / kBytesPerAccess);
}

}  // namespace clscope::runtime
