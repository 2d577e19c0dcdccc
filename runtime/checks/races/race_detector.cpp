#include "runtime/checks/races/race_detector.h"

#include <algorithm>
#include <numeric>

#include "runtime/checks/group_items.h"

namespace clscope::runtime {
namespace {

using compiler::Scope;
using compiler::Site;
using compiler::SiteKind;

constexpr unsigned kBlockCells = GroupShadow::kBlockCells;
constexpr uint32_t kLateTime = uint32_t{1} << 31;

Role roleOf(const Site& site, const Touching& touching) {
  const bool writes = site.isConditional ? touching.value != 0 : site.writes();
  if (site.scope == Scope::None) return writes ? Role::Write : Role::Read;
  return writes ? Role::AtomicWrite : Role::AtomicRead;
}

bool hasNarrowAtomics(const compiler::CheckPlan& plan) {
  return std::ranges::any_of(plan.sites,
                             [](const Site& site) { return site.kind != SiteKind::Fence && site.hasScopeOfGroup(); });
}

/// Sorts by a small key, keeping the order of equal ones.
void sortByKey(std::vector<Touching>& items, std::vector<Touching>& spare, size_t keyCount, auto keyOf) {
  std::vector<uint32_t> starts(keyCount + 1);
  for (const Touching& item : items) ++starts[keyOf(item) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  spare.resize(items.size());
  for (const Touching& item : items) spare[starts[keyOf(item)]++] = item;
  items.swap(spare);
}

}  // namespace

Problem raceBetween(Party a, Party b, const Storage& storage, uint64_t cell, const compiler::CheckPlan& plan,
                    const LaunchObjects& objects) {
  const auto rank = [&](const Party& party) {
    const Site& site = plan.sites[party.site];
    return std::tuple(!site.writes(), !site.isAsync(), party.site, party.item);
  };
  if (rank(a) < rank(b)) std::swap(a, b);
  const ObjectId id = objects.objectIn(storage, plan.sites[a.site]);
  const LaunchObject& object = objects[id];
  return {.fault = Fault::Race,
          .at = a,
          .other = b,
          .object = id,
          .offset = (cell << storage.cellShift) - object.storageOffset - object.start,
          .size = uint64_t{1} << storage.cellShift};
}

void RaceDetector::Barriers::pass(uint32_t time, uint32_t fences) {
  any = time;
  if ((fences & compiler::kGlobalFence) != 0) fenced[0] = time;
  if ((fences & compiler::kLocalFence) != 0) fenced[1] = time;
}

RaceDetector::RaceDetector(const compiler::CheckPlan& plan, const LaunchObjects& objects, const NDRange& range,
                           bool isInOrder, ProblemList& problems)
    : plan_(plan),
      objects_(objects),
      range_(range),
      isInOrder_(isInOrder),
      hasNarrowAtomics_(hasNarrowAtomics(plan)),
      subGroupShift_(std::countr_zero(settings().subGroupSize)),
      problems_(problems),
      subGroupBarriers_(subGroupOf(volume(range.local)) + 1) {}

void RaceDetector::startOrders() {
  orders_.assign(1, SyncOrder(compiler::kLocalFence | compiler::kGlobalFence));
  for (const bool isLocal : {false, true}) {
    const uint32_t flag = compiler::fenceFor(isLocal);
    const auto lacksFlag = [&](const Site& site) { return site.kind == SiteKind::Fence && (site.fences & flag) == 0; };
    const auto isWatched = [&](const LaunchObject& object) {
      const bool hasShadow = object.storage != nullptr && object.storage->scrutiny == Scrutiny::Exact;
      return object.plan->isLocal() == isLocal && (hasShadow || objects_.roams());
    };
    const bool needsOwn =
        std::ranges::any_of(plan_.sites, lacksFlag) && std::ranges::any_of(objects_.planned(), isWatched);
    orderOf_[isLocal ? 1 : 0] = needsOwn ? orders_.size() : 0;
    if (needsOwn) orders_.emplace_back(flag);
  }
}

void RaceDetector::beginGroup(const Size3& group) {
  local_.clear();
  if (!isInOrder_ || time_ == 0 || time_ > kLateTime) {
    global_.clear();
    groups_.clear();
    time_ = 0;
    if (isInOrder_ && plan_.synchronises) startOrders();
  }
  groups_.push_back({++time_, group});
  barriers_ = {};
  std::ranges::fill(subGroupBarriers_, Barriers{});
  pendingCopies_.clear();

  const Size3 size = range_.groupSize(group);
  itemIds_.resize(volume(size));
  for (auto row = itemIds_.begin(); row != itemIds_.end(); row += static_cast<ptrdiff_t>(size[0])) {
    std::iota(row, row + static_cast<ptrdiff_t>(size[0]), globalLinearId(range_, group, row - itemIds_.begin()));
  }
  for (SyncOrder& order : orders_) order.beginGroup(time_, itemIds_.size());
}

void RaceDetector::endGroup(bool isComplete) {
  // Work-items that missed a barrier would seem to race with those that wait at it.
  if (!isComplete) log_.clear();
  judgeLog();
  if (isComplete && !isInOrder_ && volume(range_.groupCount()) > 1) handOverGroup();
}

void RaceDetector::barrier(uint32_t fences) {
  judgeLog();
  if ((fences & compiler::kLocalFence) != 0 && pendingCopies_.empty()) local_.clear();
  barriers_.pass(++time_, fences);
  for (SyncOrder& order : orders_) order.barrier(time_, fences);
}

void RaceDetector::subGroupBarrier(uint32_t item, uint32_t fences) {
  hasSubGroupBarriers_ = true;
  touch(nullptr, 0, fences, 0, item, 0);
}

void RaceDetector::fence(uint32_t item, SiteId site) {
  if (!orders_.empty()) ++time_;
  for (SyncOrder& order : orders_) order.fence(time_, item, plan_.sites[site]);
}

void RaceDetector::beginAsyncCopy(uint64_t event) {
  judgeLog();
  pendingCopies_.emplace_back(++time_, event);
}

void RaceDetector::waitFor(uint64_t event) {
  judgeLog();
  std::erase_if(pendingCopies_, [&](const auto& copy) { return copy.second == event; });
}

void RaceDetector::judgeLog() {
  if (log_.size() > 1) sortLog();
  for (const Touching& touching : log_) judge(touching);
  log_.clear();
  hasSubGroupBarriers_ = false;
}

/// The interpreter's order: by sub-group, then by the sub-group's barriers, then by work-item.
void RaceDetector::sortLog() {
  if (!hasSubGroupBarriers_) {
    if (!std::ranges::is_sorted(log_, {}, &Touching::item)) {
      sortByKey(log_, sorted_, itemIds_.size(), [](const Touching& touching) { return touching.item; });
    }
    return;
  }
  sortByKey(log_, sorted_, subGroupBarriers_.size(),
            [&](const Touching& touching) { return subGroupOf(touching.item); });
  const uint32_t laneMask = (1U << subGroupShift_) - 1;
  std::vector<Touching> phase;
  for (auto begin = log_.begin(); begin != log_.end();) {
    const auto end = std::find_if(begin + 1, log_.end(), [&](const Touching& touching) {
      return touching.storage == nullptr || subGroupOf(touching.item) != subGroupOf(begin->item);
    });
    phase.assign(begin, end);
    sortByKey(phase, sorted_, laneMask + 1, [&](const Touching& touching) { return touching.item & laneMask; });
    begin = std::ranges::copy(phase, begin).out;
  }
}

void RaceDetector::judge(const Touching& touching) {
  Storage* storage = touching.storage;
  if (storage == nullptr) {
    subGroupBarriers_[subGroupOf(touching.item)].pass(++time_, touching.value);
    for (SyncOrder& order : orders_) order.subGroupBarrier(touching.item, 1U << subGroupShift_);
    return;
  }
  const Site& site = plan_.sites[touching.site];
  const Role role = roleOf(site, touching);
  const bool synchronises = !orders_.empty() && isAtomic(role);
  const SyncOrder::Address address{storage->index, touching.position};
  if (synchronises && site.kind != SiteKind::Write) {
    for (SyncOrder& order : orders_) order.atomicRead(touching.item, site, address);
  }

  GroupShadow& shadow = storage->isLocal ? local_ : global_;
  const unsigned shift = storage->cellShift;
  const unsigned cellBits = 8U << shift;
  uint64_t value = touching.value;
  for (uint64_t cell = touching.position >> shift; cell << shift < touching.position + touching.size;
       ++cell, value >>= cellBits) {
    judgeCell({shadow, shadow.blockAt(*storage, cell / kBlockCells), static_cast<unsigned>(cell % kBlockCells)}, role,
              {time_, touching.item, touching.site}, value & ((uint64_t{1} << cellBits) - 1));
  }
  if (!synchronises || !isWrite(role)) return;
  const Stamp atomic{time_++, touching.item, touching.site};
  for (SyncOrder& order : orders_) order.atomicWrite(time_, atomic, site, address);
}

void RaceDetector::judgeCell(const Cell& cell, Role role, Stamp now, uint32_t value) {
  for (size_t other = 0; other < kRoleCount; ++other) {
    const auto earlierRole = static_cast<Role>(other);
    if (cell.block.rows[other][0] == 0 || !(isWrite(role) || isWrite(earlierRole))) continue;
    for (unsigned slot = 0; slot < GroupShadow::kSlots; ++slot) {
      const Stamp earlier = cell.shadow.stamp(cell.block, other, slot, cell.index);
      if (earlier.time == 0) break;
      if (!isRace(cell, earlierRole, earlier, role, now, value)) continue;
      report(cell, earlier, now);
      break;
    }
  }
  remember(cell, role, now, value);
}

bool RaceDetector::isRace(const Cell& cell, Role earlierRole, Stamp earlier, Role role, Stamp now,
                          uint32_t value) const {
  if (!conflict(earlierRole, role) && (!hasNarrowAtomics_ || isInScope(earlier, now))) return false;
  if (isOrdered(earlier, now.item, cell.block.storage->isLocal)) return false;
  if (earlierRole != Role::Write || role != Role::Write) return true;
  const bool differs =
      (cell.block.isMixed >> cell.index & 1) != 0 || cell.shadow.value(cell.block, cell.index) != value;
  return differs && !isLostUpdate(cell, earlier, now);
}

/// Whether one of two racing writers has read the cell, and so raced already. It is the same bug.
bool RaceDetector::isLostUpdate(const Cell& cell, Stamp earlier, Stamp now) const {
  for (unsigned slot = 0; slot < GroupShadow::kSlots; ++slot) {
    const Stamp read = cell.shadow.stamp(cell.block, indexOf(Role::Read), slot, cell.index);
    if (read.time == 0) break;
    if (read.item == now.item && read.time >= std::max(earlier.time, groups_.back().time)) return true;
    if (read.item == earlier.item && !isOrdered(read, now.item, cell.block.storage->isLocal)) return true;
  }
  return false;
}

void RaceDetector::remember(const Cell& cell, Role role, Stamp now, uint32_t value) {
  GroupShadow::Block& block = cell.block;
  const bool isLocal = block.storage->isLocal;
  const Stamp first = cell.shadow.stamp(block, indexOf(role), 0, cell.index);
  const bool replacesFirst = first.time == 0 || isOrdered(first, now.item, isLocal);
  cell.shadow.setStamp(block, indexOf(role), replacesFirst ? 0 : 1, cell.index, now);
  const auto bit = static_cast<uint16_t>(1U << cell.index);
  block.isTouched |= bit;
  if (role != Role::Write) return;

  const bool differs = first.time != 0 && cell.shadow.value(block, cell.index) != value;
  if (differs) block.wasMixed |= bit;
  if (replacesFirst && (first.item != now.item || isFenced(first, now.item, isLocal))) {
    block.isMixed &= ~bit;
  } else if (differs) {
    block.isMixed |= bit;
  }
  cell.shadow.setValue(block, cell.index, value);
}

bool RaceDetector::isFenced(Stamp earlier, uint32_t item, bool isLocal) const {
  const size_t space = isLocal ? 1 : 0;
  return earlier.time < barriers_.fenced[space] ||
         (item != Stamp::kCopier && subGroupOf(earlier.item) == subGroupOf(item) &&
          earlier.time < subGroupBarriers_[subGroupOf(item)].fenced[space]);
}

bool RaceDetector::isOrdered(Stamp earlier, uint32_t item, bool isLocal) const {
  const size_t order = orderOf_[isLocal ? 1 : 0];
  if (earlier.time < groups_.back().time) return isReleased(earlier, item, order);
  if (earlier.item == Stamp::kCopier) {
    const bool isSameCopy = item == Stamp::kCopier && earlier.time == time_;
    return isSameCopy ||
           std::ranges::none_of(pendingCopies_, [&](const auto& copy) { return copy.first == earlier.time; });
  }
  return earlier.item == item || isFenced(earlier, item, isLocal) || isReleased(earlier, item, order);
}

bool RaceDetector::isReleased(Stamp earlier, uint32_t item, size_t order) const {
  if (orders_.empty()) return false;
  const uint32_t groupEnd = earlier.time < groups_.back().time ? (groupAt(earlier.time) + 1)->time : UINT32_MAX;
  return orders_[order].isOrdered(earlier, groupEnd, item);
}

bool RaceDetector::isInScope(Stamp earlier, Stamp now) const {
  const Scope scope = std::min(plan_.sites[earlier.site].scope, plan_.sites[now.site].scope);
  if (earlier.time < groups_.back().time) return scope == Scope::Device;
  return scope != Scope::SubGroup || subGroupOf(earlier.item) == subGroupOf(now.item);
}

void RaceDetector::report(const Cell& cell, Stamp earlier, Stamp now) {
  const Party earlierParty = partyOf(earlier);
  Problem problem = raceBetween(earlierParty, partyOf(now), *cell.block.storage,
                                cell.block.number * kBlockCells + cell.index, plan_, objects_);
  const bool isInGroup = earlier.time >= groups_.back().time;
  problem.alsoSpansGroups = !isInGroup;
  if (isInGroup && earlier.item != Stamp::kCopier) {
    const bool sharesSubGroup = now.item != Stamp::kCopier && subGroupOf(earlier.item) == subGroupOf(now.item);
    const uint32_t lastBarrier =
        std::max(barriers_.any, sharesSubGroup ? subGroupBarriers_[subGroupOf(now.item)].any : 0);
    if (earlier.time < lastBarrier) problem.fault = Fault::WrongFence;
  }
  if (earlier.item != Stamp::kCopier && isReleased(earlier, now.item, 0)) problem.fault = Fault::WrongFence;
  const bool isAtEarlier = isInGroup && problem.at.item == earlierParty.item && problem.at.site == earlier.site;
  const uint32_t item = isAtEarlier ? earlier.item : now.item;
  problems_.add(problem, item == Stamp::kCopier ? 0 : item);
}

void RaceDetector::handOverGroup() {
  std::array<LaunchShadow::Visit, kBlockCells> visits;
  for (const GroupShadow::Block& block : global_.blocks()) {
    if (!block.storage->races.isInUse()) continue;
    size_t count = 0;
    for (unsigned cells = block.isTouched; cells != 0; cells &= cells - 1) {
      const unsigned cell = std::countr_zero(cells);
      LaunchShadow::Visit& visit = visits[count++] = {block.number * kBlockCells + cell};
      bool hasOneValue = (block.wasMixed >> cell & 1) == 0;
      for (size_t role = 0; role < kRoleCount; ++role) {
        const Stamp stamp = global_.stamp(block, role, 0, cell);
        if (stamp.time == 0) continue;
        hasOneValue = hasOneValue && role == indexOf(Role::Write);
        // To other groups, an atomic of a narrower scope is a plain access.
        const bool isPlain = hasNarrowAtomics_ && plan_.sites[stamp.site].scope != Scope::Device;
        const Role plain = isWrite(static_cast<Role>(role)) ? Role::Write : Role::Read;
        visit.parties[isPlain ? indexOf(plain) : role] = LaunchShadow::markOf(partyOf(stamp));
      }
      if (hasOneValue) visit.onlyValue = global_.value(block, cell);
    }
    block.storage->races.add(std::span(visits).first(count));
  }
}

std::vector<RaceDetector::GroupStart>::const_iterator RaceDetector::groupAt(uint32_t time) const {
  return std::ranges::upper_bound(groups_, time, {}, &GroupStart::time) - 1;
}

Party RaceDetector::partyOf(Stamp stamp) const {
  const uint32_t item = stamp.item == Stamp::kCopier ? 0 : stamp.item;
  if (stamp.time >= groups_.back().time) return {stamp.site, itemIds_[item]};
  return {stamp.site, globalLinearId(range_, groupAt(stamp.time)->group, item)};
}

}  // namespace clscope::runtime
