#include "runtime/checks/races/race_screen.h"

#include <algorithm>

#include "runtime/launch/worker_pool.h"

namespace clscope::runtime {
namespace {

constexpr ScreenPages::Tag kLateTag = 1U << 30;

}  // namespace

RaceScreen::RaceScreen(const CheckedLaunch& launch) : tagsPerPhase_(volume(launch.range.local) + 1) {
  for (const compiler::Site& site : launch.plan.sites) {
    const bool isAtomic = site.scope != compiler::Scope::None;
    planes_.push_back(isAtomic ? Plane::Atomic : site.writes() ? Plane::Written : Plane::Read);
  }
  for (const SiteId site : launch.accusedSites) planes_[site] = Plane::Atomic;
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
    Object& screened = objects_.emplace_back();
    const auto shadow = std::ranges::find(shadows_, object.storage, &Shadow::storage);
    if (shadow == shadows_.end()) continue;
    for (const Plane own : {Plane::Read, Plane::Written, Plane::Atomic})
      screened.targets[own] = screenTargetFor(object, own, shadow->pages, shadow->clock);
    screened.needsNothingElse = object.storage->scrutiny != Scrutiny::ScreenValues && object.storage->cellsRead.empty();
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
  return pages.pageBytes() * storage->summary->cellsPerPage() / ScreenPages::kCells;
}

void RaceScreen::Shadow::flush() {
  pages.flush();
  clock = {};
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
