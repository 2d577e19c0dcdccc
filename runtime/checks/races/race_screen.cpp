#include "runtime/checks/races/race_screen.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "runtime/launch/worker_pool.h"

namespace clscope::runtime {
namespace {

using Tag = RaceScreen::Tag;
using Plane = ScreenPages::Plane;

constexpr Tag kLateTag = Tag{1} << 30;

/// One site's accesses to the cells of one storage. `Own` is the plane that they leave their tags in.
template <Plane Own>
class Pass {
 public:
  Pass(ScreenPages& pages, RaceScreen::Clock clock, const LaunchObject& object, const LaneAccesses& lanes)
      : pages_(pages),
        clock_(clock),
        lanes_(lanes),
        base_(object.storageOffset + object.start),
        shift_(object.storage->cellShift),
        cellsPerLane_(lanes.size >> shift_),
        firstTag_(clock.phase + 1 + lanes.firstItem) {}

  [[gnu::always_inline]] Scrutiny run() {
    if (Own == Plane::Written && pages_.has(Plane::Values)) {
      forEachLane(lanes_.mask, [&](unsigned lane) { writeValues(lane); });
    } else if (lanes_.isDense() && std::has_single_bit(cellsPerLane_)) {
      const unsigned first = std::countr_zero(lanes_.mask);
      touchSpan(cellOf(first), cellsPerLane_ * std::popcount(lanes_.mask), firstTag_ + first,
                std::countr_zero(cellsPerLane_));
    } else if (cellsPerLane_ == 1) {
      for (uint64_t mask = tellingLanes(); mask != 0; mask &= mask - 1) {
        const unsigned lane = std::countr_zero(mask);
        touchCells(pages_.at(cellOf(lane)), 1, [&](unsigned) { return firstTag_ + lane; });
      }
    } else {
      for (uint64_t mask = tellingLanes(); mask != 0; mask &= mask - 1) {
        const unsigned lane = std::countr_zero(mask);
        touchSpan(cellOf(lane), cellsPerLane_, firstTag_ + lane, std::numeric_limits<Tag>::digits - 1);
      }
    }
    return hasConflict_ != 0 ? Scrutiny::Exact : sharesWrite_ != 0 ? Scrutiny::ScreenValues : Scrutiny::None;
  }

 private:
  uint64_t cellOf(unsigned lane) const { return (base_ + lanes_.offsetOf(lane)) >> shift_; }

  /// Of lanes that all touch the same cells, two leave the tags that all would.
  uint64_t tellingLanes() const {
    const uint64_t mask = lanes_.mask;
    return lanes_.offsets == nullptr && lanes_.stride == 0 ? (mask & -mask) | std::bit_floor(mask) : mask;
  }

  /// Whether nothing orders an earlier access before the one of `self`. It has no branch, so that loops vectorise.
  [[gnu::always_inline]] Tag isRival(Tag earlier, Tag self) const {
    return static_cast<Tag>(earlier != 0) & static_cast<Tag>(earlier != self) &
           static_cast<Tag>(earlier - clock_.group >= clock_.phase - clock_.group);
  }

  /// Another group's tag stays, since it is a rival to all that this worker will run.
  [[gnu::always_inline]] Tag joined(Tag earlier, Tag self) const {
    return isRival(earlier, self) != 0 ? std::min(earlier, clock_.phase) : self;
  }

  /// Each work-item has `1 << laneShift` of the cells.
  [[gnu::always_inline]] void touchSpan(uint64_t first, uint64_t count, Tag firstTag, unsigned laneShift) {
    for (uint64_t done = 0; done < count;) {
      const auto inPage = std::min<uint64_t>(count - done, ScreenPages::kCells - (first + done) % ScreenPages::kCells);
      touchCells(pages_.at(first + done), inPage,
                 [&](unsigned cell) { return firstTag + ((static_cast<Tag>(done) + cell) >> laneShift); });
      done += inPage;
    }
  }

  [[gnu::always_inline]] void touchCells(Tag* cells, unsigned count, auto tagOf) {
    checkOtherPlanes(cells, count, tagOf);
    Tag* own = cells + pages_.startOf(Own);
    Tag rivals = 0;
#pragma clang loop interleave(disable) unroll(disable)
    for (unsigned cell = 0; cell < count; ++cell) {
      if constexpr (Own == Plane::Written) rivals |= isRival(own[cell], tagOf(cell));
      own[cell] = Own == Plane::Written ? tagOf(cell) : joined(own[cell], tagOf(cell));
    }
    sharesWrite_ |= rivals;
  }

  [[gnu::always_inline]] void checkOtherPlanes(const Tag* cells, unsigned count, auto tagOf) {
#pragma unroll
    for (const Plane plane : {Plane::Read, Plane::Written, Plane::Atomic}) {
      if (plane == Own || !pages_.has(plane)) continue;
      const Tag* other = cells + pages_.startOf(plane);
      Tag rivals = 0;
#pragma clang loop interleave(disable) unroll(disable)
      for (unsigned cell = 0; cell < count; ++cell) rivals |= isRival(other[cell], tagOf(cell));
      hasConflict_ |= rivals;
    }
  }

  void writeValues(unsigned lane) {
    const Tag self = firstTag_ + lane;
    for (uint64_t i = 0; i < cellsPerLane_; ++i) {
      Tag* cell = pages_.at(cellOf(lane) + i);
      checkOtherPlanes(cell, 1, [&](unsigned) { return self; });
      Tag& writer = cell[pages_.startOf(Plane::Written)];
      Tag& isMixed = cell[pages_.startOf(Plane::Mixed)];
      const auto value = static_cast<Tag>(lanes_.valueOf(lane, i << shift_, 1U << shift_));
      const bool differs = std::exchange(cell[pages_.startOf(Plane::Values)], value) != value && writer != 0;
      // In global memory, another group could still see what was overwritten.
      const bool startsAfresh = clock_.group == 0 && writer < clock_.phase;
      isMixed = !startsAfresh && (isMixed != 0 || differs) ? 1 : 0;
      hasConflict_ |= isRival(writer, self) & isMixed;
      writer = joined(writer, self);
    }
  }

  ScreenPages& pages_;
  const RaceScreen::Clock clock_;
  const LaneAccesses& lanes_;
  const uint64_t base_;
  const unsigned shift_;
  const uint64_t cellsPerLane_;
  const Tag firstTag_;
  Tag hasConflict_ = 0;
  Tag sharesWrite_ = 0;
};

[[gnu::always_inline]] inline Scrutiny screen(const compiler::Site& site, ScreenPages& pages, RaceScreen::Clock clock,
                                              const LaunchObject& object, const LaneAccesses& lanes) {
  if (site.scope != compiler::Scope::None) return Pass<Plane::Atomic>(pages, clock, object, lanes).run();
  if (site.writes()) return Pass<Plane::Written>(pages, clock, object, lanes).run();
  return Pass<Plane::Read>(pages, clock, object, lanes).run();
}

template <typename... Arguments>
[[gnu::target("arch=x86-64-v3")]] Scrutiny screenWithAvx2(Arguments&&... arguments) {
  return screen(std::forward<Arguments>(arguments)...);
}

}  // namespace

RaceScreen::RaceScreen(const compiler::CheckPlan& plan, const LaunchObjects& objects, uint64_t groupItems)
    : plan_(plan), tagsPerPhase_(groupItems + 1), pages_(objects.storages().size()) {
  size_t wholeBytes = 0;
  for (const Storage& storage : objects.storages()) {
    if (!storage.isScreened()) continue;
    screened_.push_back(&storage);
    pages_[storage.index] = ScreenPages(storage);
    wholeBytes += pages_[storage.index].pageBytes() * storage.summary->pageCount();
  }
  // Scattered accesses would have every worker shadow everything.
  constexpr size_t kAlwaysAllowedBytes = size_t{64} << 20;
  mostBytes_ = std::max(2 * wholeBytes, kAlwaysAllowedBytes) / workerCount();
}

void RaceScreen::beginGroup(uint64_t accessesSoFar) {
  if (shouldFlush(accessesSoFar - accessesAtFlush_)) {
    flush();
    accessesAtFlush_ = accessesSoFar;
  }
  advance(/*isLocal=*/false);
  advance(/*isLocal=*/true);
  clocks_[0].group = clocks_[0].phase;
}

void RaceScreen::barrier(uint32_t fences) {
  if ((fences & compiler::kGlobalFence) != 0) advance(/*isLocal=*/false);
  if ((fences & compiler::kLocalFence) != 0) advance(/*isLocal=*/true);
}

void RaceScreen::touch(const LaunchObject& object, const LaneAccesses& lanes) {
  const Storage& storage = *object.storage;
  const compiler::Site& site = plan_.sites[lanes.site];
  ScreenPages& pages = pages_[storage.index];
  const Clock clock = clocks_[storage.isLocal ? 1 : 0];
  const Scrutiny needed = __builtin_cpu_supports("x86-64-v3") ? screenWithAvx2(site, pages, clock, object, lanes)
                                                              : screen(site, pages, clock, object, lanes);
  if (needed != Scrutiny::None) storage.summary->doubt(needed);
}

void RaceScreen::flush() { flush(/*isLocal=*/false); }

void RaceScreen::advance(bool isLocal) {
  Clock& clock = clocks_[isLocal ? 1 : 0];
  // In global memory a group with millions of barriers is then taken for two, which can only raise more doubts.
  if (clock.phase > 2 * kLateTag) flush(isLocal);
  clock.phase += tagsPerPhase_;
}

void RaceScreen::flush(bool isLocal) {
  for (const Storage* storage : screened_) {
    if (storage->isLocal == isLocal) pages_[storage->index].flush();
  }
  clocks_[isLocal ? 1 : 0] = {.group = isLocal ? 0U : 1U};
}

/// Pages that are flushed early are used again while they are in the cache, which only repays for well-filled ones.
bool RaceScreen::shouldFlush(uint64_t accesses) const {
  constexpr size_t kCachedBytes = size_t{128} << 10;
  constexpr uint64_t kAccessesPerFilledPage = ScreenPages::kCells / 2;
  size_t count = 0;
  size_t bytes = 0;
  for (const Storage* storage : screened_) {
    const ScreenPages& pages = pages_[storage->index];
    if (storage->isLocal) continue;
    count += pages.pageCount();
    bytes += pages.pageCount() * pages.pageBytes();
  }
  return bytes > mostBytes_ || clocks_[0].phase > kLateTag ||
         (bytes > kCachedBytes && accesses > count * kAccessesPerFilledPage);
}

}  // namespace clscope::runtime
