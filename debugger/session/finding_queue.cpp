#include "debugger/session/finding_queue.h"

#include <algorithm>

#include "debugger/timeline/interrupt.h"
#include "runtime/findings/reports.h"

namespace clscope::debugger {

using runtime::Finding;

bool FindingQueue::add(std::vector<Finding> findings) {
  const size_t before = waiting_.size();
  for (Finding& finding : findings) {
    std::string key = runtime::identityOf(finding);
    const bool isKnown = shown_.contains(key) || std::ranges::find(waiting_, key, &Entry::key) != waiting_.end();
    if (isKnown || !finding.workItem || runtime::isSuppressed(finding)) continue;
    const ItemIndex item = ItemIndex::of(*finding.workItem, timeline_.stage().launch.range);
    waiting_.push_back({{std::move(finding)}, std::move(key), item});
  }
  return waiting_.size() != before;
}

std::optional<uint64_t> FindingQueue::firstGroup() const {
  if (waiting_.empty()) return std::nullopt;
  return std::ranges::min_element(waiting_, {}, &Entry::item)->item.group;
}

const PlacedFinding* FindingQueue::first(uint64_t lastGroup, std::optional<uint32_t> onlyItem) {
  const PlacedFinding* earliest = nullptr;
  for (Entry& entry : waiting_) {
    if (onlyItem ? entry.item != ItemIndex{lastGroup, *onlyItem} : entry.item.group > lastGroup) continue;
    if (!entry.isPlaced && !placeRace(entry)) place(entry);
    entry.isPlaced = true;
    if (earliest == nullptr || entry.placed.position.when < earliest->position.when) earliest = &entry.placed;
  }
  return earliest;
}

bool FindingQueue::concerns(ItemIndex item) const {
  return std::ranges::find(waiting_, item, &Entry::item) != waiting_.end();
}

PlacedFinding FindingQueue::take(const PlacedFinding& finding) {
  const auto entry = std::ranges::find(waiting_, &finding, [](const Entry& each) { return &each.placed; });
  PlacedFinding taken = std::move(entry->placed);
  shown_.insert(entry->key);
  waiting_.erase(entry);
  return taken;
}

void FindingQueue::place(Entry& entry) {
  const Finding& finding = entry.placed.finding;
  const auto isSameBug = [&](const Finding& other) { return runtime::identityOf(other) == entry.key; };
  std::optional<Position> firstOnLine;
  Replay& replay = timeline_.open(entry.item.group);
  while (!replay.ended() && !(firstOnLine && interruptPending())) {
    const Event& event = replay.next();
    const bool isFound = event.kind == Event::Kind::Problem && std::ranges::any_of(replay.takeFindings(), isSameBug);
    if (event.item != entry.item.item || replay.ended()) continue;
    if (isFound) {
      entry.placed.position = Position::of(event);
      return;
    }
    if (!firstOnLine && isSameLine(source_.locate(event.place), finding.location)) firstOnLine = Position::of(event);
  }
  const Position atEnd{replay.event().when, entry.item.item, replay.items()[entry.item.item].place};
  entry.placed.position = finding.kind == FindingKind::BarrierDivergence ? atEnd : firstOnLine.value_or(atEnd);
}

/// The checks name two work-items and two lines. The race is the first pair of their accesses there that conflict.
bool FindingQueue::placeRace(Entry& entry) {
  const Finding& finding = entry.placed.finding;
  if (finding.kind != FindingKind::DataRace || finding.related.empty()) return false;
  const runtime::RelatedPlace& related = finding.related.front();
  if (!related.workItem) return false;
  const ItemIndex otherItem = ItemIndex::of(*related.workItem, timeline_.stage().launch.range);
  const std::vector<Access> theirs = accessesOf(otherItem, related.location);
  const std::vector<Access> ours = accessesOf(entry.item, finding.location);
  // Only a barrier with the wrong fence lets accesses of different phases race.
  for (const bool samePhase : {otherItem.group == entry.item.group, false}) {
    for (const Access& access : ours) {
      const auto other = std::ranges::find_if(theirs, [&](const Access& each) {
        return each.address.overlaps(access.address) && (each.writes || access.writes) &&
               (!samePhase || each.phase == access.phase);
      });
      if (other == theirs.end()) continue;
      entry.placed.position = access.before;
      entry.placed.otherSide = other->before;
      return true;
    }
  }
  return false;
}

std::vector<FindingQueue::Access> FindingQueue::accessesOf(ItemIndex item, const runtime::Location& line) {
  constexpr size_t kMaxAccesses = 16384;
  std::vector<Access> accesses;
  Replay& replay = timeline_.open(item.group, item.item);
  const interpreter::GroupRunner& runner = timeline_.stage().runner;
  Moment previous;
  while (!replay.ended() && accesses.size() < kMaxAccesses && runner.stopOf(item.item) != abi::kReturned &&
         !interruptPending()) {
    const Event& event = replay.next();
    if (event.item != item.item || event.kind == Event::Kind::Problem) continue;
    const Address address = replay.stableAddress(event.bytes);
    if (event.isAccess() && address.space != Address::Space::Private && isSameLine(source_.locate(event.place), line)) {
      const bool writes = event.kind == Event::Kind::Write;
      accesses.push_back({{writes ? previous : event.when, event.item, event.place}, address, runner.phase(), writes});
    }
    previous = event.when;
  }
  return accesses;
}

}  // namespace clscope::debugger
