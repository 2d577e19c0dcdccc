#include "runtime/checks/races/sync_order.h"

#include <algorithm>

namespace clscope::runtime {
namespace {

using compiler::Scope;

// Past these limits more accesses count as ordered, so a race may be missed but none is made up.
constexpr size_t kMaxChannelsKnown = 32;
constexpr size_t kMaxReleases = size_t{1} << 22;
constexpr ptrdiff_t kMaxReleasesSearched = 1 << 14;

}  // namespace

void SyncOrder::Knowledge::learn(const Channel& channel, uint32_t time) {
  if (time <= floor_) return;
  if (const auto found = std::ranges::find(seen_, channel, &std::pair<Channel, uint32_t>::first);
      found != seen_.end()) {
    found->second = std::max(found->second, time);
    return;
  }
  seen_.emplace_back(channel, time);
  if (seen_.size() <= kMaxChannelsKnown) return;
  const auto oldest = std::ranges::min_element(seen_, {}, &std::pair<Channel, uint32_t>::second);
  floor_ = std::max(floor_, oldest->second);
  seen_.erase(oldest);
}

void SyncOrder::Knowledge::learn(const Knowledge& other) {
  floor_ = std::max(floor_, other.floor_);
  for (const auto& [channel, time] : other.seen_) learn(channel, time);
}

bool SyncOrder::Knowledge::knows(const Channel& channel, uint32_t time) const {
  return time <= floor_ ||
         std::ranges::any_of(seen_, [&](const auto& entry) { return entry.second >= time && entry.first == channel; });
}

void SyncOrder::beginGroup(uint32_t time, size_t itemCount) {
  // The last group's own channels are of no more use. They sort after the device's.
  channels_.erase(channels_.lower_bound({.groupStart = 1}), channels_.end());
  groupStart_ = time;
  lastBarrier_ = lastFencedBarrier_ = 0;
  groupKnown_ = {};
  items_.clear();
  itemCount_ = itemCount;
}

void SyncOrder::barrier(uint32_t time, uint32_t fences) {
  lastBarrier_ = time;
  for (const auto& [index, item] : items_) {
    groupKnown_.learn(item.known);
    // OpenCL C 1.2 has no other way to acquire for a whole group.
    if ((fences & compiler::kGlobalFence) != 0) groupKnown_.learn(item.glimpsed);
    if (item.fenceScope == Scope::Device && item.fenced.own > lastFencedBarrier_) lastFencedBarrier_ = time;
  }
}

void SyncOrder::subGroupBarrier(uint32_t firstItem, uint32_t itemCount) {
  const uint32_t end = std::min(firstItem + itemCount, itemCount_);
  Knowledge shared;
  for (auto member = items_.lower_bound(firstItem); member != items_.lower_bound(end); ++member)
    shared.learn(member->second.known);
  if (shared.isEmpty()) return;
  for (uint32_t item = firstItem; item < end; ++item) items_[item].known = shared;
}

void SyncOrder::fence(uint32_t time, uint32_t item, const compiler::Site& site) {
  if ((site.fences & fences_) == 0) return;
  Item& state = items_[item];
  if (site.acquires) state.known.learn(state.glimpsed);
  if (!site.releases) return;
  state.fenced = {time, lastBarrier_};
  state.fenceScope = std::max(state.fenceScope, site.scope);
}

void SyncOrder::atomicRead(uint32_t item, const compiler::Site& site, Address address) {
  Knowledge& knowledge = site.acquires ? items_[item].known : items_[item].glimpsed;
  for (const uint32_t group : {groupStart_, 0U}) {
    const auto found = channels_.find({group, address.storage, address.position});
    if (found != channels_.end() && (group != 0 || site.scope == Scope::Device)) knowledge.learn(found->second);
  }
}

void SyncOrder::atomicWrite(uint32_t time, Stamp atomic, const compiler::Site& site, Address address) {
  const uint32_t item = atomic.item;
  const Item& state = items_[item];
  Horizon horizon = site.releases ? Horizon{time, lastBarrier_} : state.fenced;
  horizon.group = std::max(horizon.group, lastFencedBarrier_);
  if (horizon.own == 0 && horizon.group == 0) return;
  const bool isFenceWide = state.fenceScope == Scope::Device || lastFencedBarrier_ != 0;
  if (site.scope == Scope::Device && (site.releases || isFenceWide)) {
    publish({{0, address.storage, address.position}, time, atomic, horizon});
  }
  publish({{groupStart_, address.storage, address.position}, time, atomic, horizon});
}

void SyncOrder::publish(const Release& release) {
  Knowledge& channel = channels_[release.channel];
  channel.learn(items_[release.atomic.item].known);
  channel.learn(groupKnown_);
  channel.learn(release.channel, release.time);
  releases_.push_back(release);
  if (releases_.size() <= kMaxReleases) return;
  forgottenUntil_ = releases_.front().time;
  releases_.pop_front();
}

bool SyncOrder::isOrdered(Stamp earlier, uint32_t groupEnd, uint32_t item) const {
  if (earlier.time < forgottenUntil_) return true;
  const auto own = items_.find(item);
  const auto first = std::ranges::upper_bound(releases_, earlier.time, {}, &Release::time);
  for (auto release = first; release != releases_.end() && release->time < groupEnd; ++release) {
    if (release - first == kMaxReleasesSearched) return true;
    // Whoever has seen an atomic's result comes after that atomic, though it followed the fence.
    const bool isItsAtomic = earlier.time == release->atomic.time && earlier.site == release->atomic.site;
    const bool isOwn = release->atomic.item == earlier.item && (earlier.time < release->horizon.own || isItsAtomic);
    const bool handsOver = earlier.time < release->horizon.group || isOwn;
    const auto isKnownTo = [&](const Knowledge& knowledge) { return knowledge.knows(release->channel, release->time); };
    if (handsOver && (isKnownTo(groupKnown_) || (own != items_.end() && isKnownTo(own->second.known)))) return true;
  }
  return false;
}

}  // namespace clscope::runtime
