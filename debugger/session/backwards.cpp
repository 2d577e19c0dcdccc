// Going back, and asking about the past. Each answer comes from running a group again.
#include <algorithm>
#include <deque>

#include "debugger/session/debugged_launch.h"
#include "debugger/session/session.h"
#include "debugger/timeline/interrupt.h"

namespace clscope::debugger {
namespace {

constexpr Moment endOf(uint64_t group) { return {group, ~uint64_t{0}}; }

/// The groups before `end` in which a wire may be tripped, in ascending order.
std::vector<uint64_t> candidatesBefore(DebuggedLaunch& run, uint64_t end) {
  const Tripwires& tripwires = *run.tripwires;
  std::vector<uint64_t> groups(tripwires.chosenGroups().begin(),
                               std::ranges::lower_bound(tripwires.chosenGroups(), end));
  for (uint64_t group = 0; !tripwires.alarm().empty() && group < end; ++group) {
    group = run.timeline.scan(group, end, tripwires.alarm(), false);
    run.findings.add(run.timeline.takeFindings());
    throwIfInterrupted();
    if (group < end) groups.push_back(group);
  }
  std::ranges::sort(groups);
  return groups;
}

}  // namespace

Stop Session::stepBack(Stride stride) {
  DebuggedLaunch& run = current();
  const auto endsStep = endsOfStep(stride);
  std::optional<Position> previous;
  run.timeline.visit(run.now.when, run.now.item, [&](Replay& replay) {
    const Event& event = replay.event();
    if (event.kind != Event::Kind::Point || event.item != run.now.item || event.when == run.now.when) return;
    if (endsStep(event.place)) previous = Position::of(event);
  });
  if (!previous) return arrive(run.now, Stop::Reason::StartOfHistory);
  noteStep(*previous);
  return arrive(*previous, Stop::Reason::Step);
}

Stop Session::resumeBack() {
  constexpr std::chrono::milliseconds kNearbyTime{30};
  DebuggedLaunch& run = current();
  uint64_t group = run.now.when.group;
  std::optional<Stop> stop = lastHitIn(group, run.now.when);
  // A hit is often near, and then there is no need to run the launch from its start.
  for (const auto deadline = Clock::now() + kNearbyTime; !stop && group > 0 && Clock::now() < deadline;) {
    --group;
    stop = lastHitIn(group, endOf(group));
  }
  for (std::vector<uint64_t> earlier = candidatesBefore(run, stop ? 0 : group); !stop && !earlier.empty();
       earlier.pop_back()) {
    stop = lastHitIn(earlier.back(), endOf(earlier.back()));
  }
  if (!stop) stop = arrive(firstPoint(), Stop::Reason::StartOfHistory);
  run.anchor = stop->reason == Stop::Reason::StartOfHistory ? Moment{} : run.now.when;
  run.isOnDetour = false;
  run.steppedPast.clear();
  return *stop;
}

std::optional<Stop> Session::lastHitIn(uint64_t group, Moment before) {
  DebuggedLaunch& run = current();
  if (!run.tripwires->appliesTo(group)) return std::nullopt;
  std::optional<std::pair<Position, Hit>> last;
  run.timeline.visit(before, 0, [&](Replay& replay) {
    if (replay.event().when == before) return;
    if (std::optional<Hit> hit = run.tripwires->test(replay)) last = {Position::of(replay.event()), std::move(*hit)};
  });
  return last ? std::optional(stopAt(last->first, last->second)) : std::nullopt;
}

Past Session::lastWrite(const std::string& expression) {
  DebuggedLaunch& run = current();
  const Value target = evaluator_->locate(context(run.frame), expression);
  Past past = writesTo(target, run.shownAt, 1);
  if (!past.writes.empty() || target.address->space != Address::Space::Global) return past;
  const UndoLog& log = run.timeline.log();
  if (const std::optional<uint64_t> group = log.lastWriter(*target.address)) return writesTo(target, endOf(*group), 1);
  return {.forgotten = log.hasForgotten(*target.address)};
}

Past Session::history(const std::string& expression) {
  constexpr size_t kMaxWrites = 1000;
  return writesTo(evaluator_->locate(context(current().frame), expression), current().shownAt, kMaxWrites);
}

Past Session::writesTo(const Value& target, Moment until, size_t keep) {
  struct Write {
    Position position;
    std::vector<std::byte> bytes;
    bool byUser;
  };

  DebuggedLaunch& run = current();
  const Address& address = *target.address;
  std::deque<Write> writes;
  Past past;
  const bool isPrivate = address.space == Address::Space::Private;
  run.timeline.visit(until, isPrivate ? run.now.item : 0, [&](Replay& replay) {
    const Event& event = replay.event();
    if (isPrivate && event.item != run.now.item) return;
    const bool byUser = replay.wasJustEdited(address);
    if (!byUser && (event.kind != Event::Kind::Write || !address.overlaps(replay.stableAddress(event.bytes)))) return;
    const std::span<const std::byte> bytes = replay.bytesAt(address);
    writes.push_back({Position::of(event), {bytes.begin(), bytes.end()}, byUser});
    if (writes.size() <= keep) return;
    writes.pop_front();
    ++past.omitted;
  });
  for (Write& write : writes) {
    past.writes.push_back({describe(write.position), {target.type, std::move(write.bytes)}, write.byUser});
  }
  return past;
}

}  // namespace clscope::debugger
