// What becomes of an access to watched memory: it joins the footprint, and goes to the screen or the race detector.
#include <algorithm>

#include "runtime/checks/group_monitor.h"

namespace clscope::runtime {
namespace {

void addToFootprint(const LaunchObject& object, bool writes, const LaneAccesses& lanes) {
  Storage& storage = *object.storage;
  const auto add = [&](unsigned lane, uint64_t size) {
    const auto begin = static_cast<int64_t>(object.storageOffset + object.start + lanes.offsetOf(lane));
    (writes ? storage.cellsWritten : storage.cellsRead)
        .setShared(storage.cellsOf({begin, begin + static_cast<int64_t>(size)}));
  };
  if (isOneSpan(lanes)) {
    add(std::countr_zero(lanes.mask), lanes.size * std::popcount(lanes.mask));
  } else {
    forEachLane(lanes.mask, [&](unsigned lane) { add(lane, lanes.size); });
  }
}

}  // namespace

void GroupMonitor::logSlowly(const LaneAccesses& lanes) {
  const LaunchObject& object = objectFor(lanes.object);
  Storage* storage = object.storage;
  if (storage == nullptr || lanes.size == 0) return;
  accesses_ += std::popcount(lanes.mask);
  if (!storage->cellsRead.empty()) addToFootprint(object, launch_.plan.sites[lanes.site].writes(), lanes);
  if (storage->isScreened()) {
    if (screen_) screen_->touch(lanes);
  } else if (storage->scrutiny == Scrutiny::Exact && races_) {
    logExactly(object, lanes);
  }
}

void GroupMonitor::logExactly(const LaunchObject& object, const LaneAccesses& lanes) {
  constexpr uint64_t kPieceBytes = sizeof(uint64_t);
  const bool isAtomic = launch_.plan.sites[lanes.site].scope != compiler::Scope::None;
  forEachLane(lanes.mask, [&](unsigned lane) {
    const uint32_t item = lanes.firstItem + lane;
    // A work-item that went astray still releases the locks that it holds.
    if (isAstray(item) && !isAtomic) return;
    const uint64_t position = object.storageOffset + object.start + lanes.offsetOf(lane);
    for (uint64_t done = 0; done < lanes.size; done += kPieceBytes) {
      const uint64_t size = std::min(kPieceBytes, lanes.size - done);
      races_->touch(object.storage, position + done, valueOf(lanes, lane, done, size), lanes.site, item, size);
    }
  });
}

}  // namespace clscope::runtime
