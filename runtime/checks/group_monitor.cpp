#include "runtime/checks/group_monitor.h"

#include <algorithm>
#include <cstring>

#include "runtime/checks/access_rules.h"
#include "runtime/checks/group_items.h"

namespace clscope::runtime {
namespace {

using compiler::Site;
using compiler::SiteKind;

uint64_t taintOf(ObjectId object) {
  return uint64_t{1} << std::min(object, compiler::kFirstLocated + compiler::kElsewhere) % 64;
}

}  // namespace

GroupMonitor::GroupMonitor(CheckedLaunch& launch, abi::GroupHeader& groupBlock, std::span<std::byte> localMemory)
    : launch_(launch), group_(groupBlock), localMemory_(localMemory) {
  if (launch.detectsRaces) {
    races_ = std::make_unique<RaceDetector>(launch.plan, launch.objects, launch.range, launch.isInOrder, problems_);
  }
  if (launch.screensRaces) screen_ = std::make_unique<RaceScreen>(launch);
  if (!launch.shadowsLocalMemory) return;
  localShadow_.resize(localMemory.size());
  for (const LaunchObject& object : launch.objects.planned()) {
    if (!object.plan->isLocal() || object.plan->shadowField == 0) continue;
    const auto shadow = reinterpret_cast<uintptr_t>(localShadow_.data() + object.localOffset);
    std::memcpy(reinterpret_cast<std::byte*>(&groupBlock) + object.plan->shadowField, &shadow, sizeof shadow);
  }
}

void GroupMonitor::beginGroup() {
  histories_.clear();
  groupTaints_ = 0;
  if (races_) races_->beginGroup(std::to_array(group_.id));
  if (screen_) screen_->beginGroup(accesses_);
  if (localShadow_.empty()) return;
  // What the last group left behind depends on the worker, and must not decide what a wrong kernel does.
  std::ranges::fill(localMemory_, std::byte{0});
  std::ranges::fill(localShadow_, 0);
}

void GroupMonitor::endGroup(abi::GroupEnd end, std::span<const uint32_t> stops) {
  if (races_) races_->endGroup(end == abi::GroupEnd::Finished);
  hasAbandonedGroup_ |= end != abi::GroupEnd::Finished;
  if (end == abi::GroupEnd::Diverged && launch_.kernel.options.checked) noteDivergence(stops);
  problems_.endGroup();
}

void GroupMonitor::noteDivergence(std::span<const uint32_t> stops) {
  // Work-items that went past a barrier found memory that the waiting ones had yet to write.
  problems_.withdraw([&](const Problem& problem) {
    const auto isShared = [&](ObjectId id) {
      return launch_.plan.objects[id].isShared() && launch_.plan.objects[id].isWritten;
    };
    return problem.fault == Fault::UnwrittenUse &&
           std::ranges::any_of(launch_.plan.sites[problem.at.site].inputs, isShared);
  });

  const auto isForSubGroup = [&](uint32_t stop) {
    return stop != abi::kReturned && launch_.kernel.barriers[stop].kind == compiler::BarrierSite::Kind::SubGroup;
  };
  std::span<const uint32_t> team = stops;
  for (size_t first = 0, size = settings().subGroupSize; first < stops.size(); first += size) {
    const std::span<const uint32_t> members = stops.subspan(first, std::min(size, stops.size() - first));
    if (std::ranges::none_of(members, isForSubGroup) ||
        std::ranges::count(members, members[0]) == std::ssize(members)) {
      continue;
    }
    team = members;
    break;
  }
  const auto waiting = std::ranges::find_if(
      team, [&](uint32_t stop) { return team.size() == stops.size() ? stop != abi::kReturned : isForSubGroup(stop); });
  if (waiting == team.end()) return;
  const auto absent = std::ranges::find_if(team, [&](uint32_t stop) { return stop != *waiting; });
  if (absent == team.end()) return;

  const int64_t arrived = std::ranges::count(team, *waiting);
  add({.fault = Fault::Divergence,
       .other = Party{*absent, globalLinearId(launch_.range, std::to_array(group_.id), &*absent - stops.data())},
       .indices = {arrived, std::ranges::count(team, *absent), std::ssize(team)},
       .count = static_cast<uint64_t>(arrived)},
      *waiting, &*waiting - stops.data());
}

bool GroupMonitor::allows(const Access& access, const Indices& indices) {
  const Site& site = launch_.plan.sites[access.site];
  const LaunchObject& object = objectFor(access.object);
  if (const std::optional<Fault> fault = judgeAccess(site, object, access.offset, access.size, indices)) {
    refuse(*fault, access, indices);
    return false;
  }
  if (access.object >= compiler::kFirstLocated && site.writes() && object.region) {
    object.region->allocation->written().markWritten(object.storageOffset + object.start + access.offset, access.size);
  }
  return true;
}

void GroupMonitor::refuse(Fault fault, const Access& access, const Indices& indices) {
  const Site& site = launch_.plan.sites[access.site];
  if (!isTainted(site, access.item)) {
    add({.fault = fault, .object = access.object, .offset = access.offset, .size = access.size, .indices = indices},
        access.site, access.item);
  }
  History& history = historyOf(access.item);
  history.isAstray = true;
  if (site.writes()) shortChanged_.insert(access.object);
  if (!site.reads()) return;
  history.hadBadRead = true;
  history.taints |= taintOf(access.object);
  groupTaints_ |= taintOf(access.object);
}

ObjectId GroupMonitor::locate(uint64_t address) {
  if (!objectFor(lastLocated_).holds(address, 1)) lastLocated_ = launch_.objects.locate(address);
  return lastLocated_;
}

void GroupMonitor::barrier(uint32_t fences) {
  if (races_) races_->barrier(fences);
  if (screen_) screen_->barrier(fences);
}

void GroupMonitor::unwrittenUse(SiteId site, uint32_t item, Origin origin) {
  if (!settings().checks.has(FindingKind::UninitializedValue)) return;
  History& history = historyOf(item);
  if (!history.hadBadRead && (history.taints & taintOf(origin.object)) == 0) {
    add({.fault = Fault::UnwrittenUse, .object = origin.object, .origin = origin}, site, item);
  }
  const SiteKind kind = launch_.plan.sites[site].kind;
  history.taints |= taintOf(origin.object);
  history.isAstray |= kind == SiteKind::Branch || kind == SiteKind::Address;
}

void GroupMonitor::badDivision(SiteId site, uint32_t item, bool isByZero) {
  if (historyOf(item).hadBadRead || isTainted(launch_.plan.sites[site], item)) return;
  add({isByZero ? Fault::ZeroDivisor : Fault::QuotientOverflow}, site, item);
}

GroupMonitor::History& GroupMonitor::historyOf(uint32_t item) {
  if (item >= histories_.size()) histories_.resize(item + 1);
  return histories_[item];
}

bool GroupMonitor::isTainted(const Site& site, uint32_t item) {
  const bool isThroughLocal =
      std::ranges::any_of(site.inputs, [&](ObjectId id) { return launch_.plan.objects[id].isLocal(); });
  const uint64_t taints = historyOf(item).taints | (isThroughLocal ? groupTaints_ : 0);
  return std::ranges::any_of(site.inputs, [&](ObjectId id) { return (taints & taintOf(id)) != 0; });
}

const LaunchObject& GroupMonitor::locatedObject(ObjectId id) {
  constexpr size_t kMaxCached = size_t{1} << 20;
  const size_t index = id - compiler::kFirstLocated;
  if (index >= kMaxCached) return launch_.objects[id];
  if (index >= located_.size()) located_.resize(index + 1);
  if (located_[index] == nullptr || located_[index]->storage == nullptr) located_[index] = &launch_.objects[id];
  return *located_[index];
}

void GroupMonitor::add(Problem problem, SiteId site, uint32_t item) {
  if (!settings().checks.has(kindOf(problem.fault))) return;
  problem.at = {site, globalLinearId(launch_.range, std::to_array(group_.id), item)};
  problems_.add(problem, item);
}

}  // namespace clscope::runtime
