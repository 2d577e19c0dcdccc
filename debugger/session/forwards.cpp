// Continuing and stepping.
#include <fmt/format.h>

#include <algorithm>

#include "debugger/session/debugged_launch.h"
#include "debugger/session/session.h"
#include "debugger/timeline/interrupt.h"
#include "runtime/findings/text_form.h"

namespace clscope::debugger {
namespace {

using compiler::PointKind;

/// How long a group is interpreted on the chance of a hit, before machine code is asked whether it has one.
constexpr std::chrono::milliseconds kSearchTime{50};
constexpr uint64_t kTicksPerLookAtClock = 4096;

bool isPast(Clock::time_point deadline, const Event& event) {
  return event.when.tick % kTicksPerLookAtClock == 0 && Clock::now() > deadline;
}

bool wasSteppedPast(const DebuggedLaunch& run, const Replay& replay) {
  const Event& event = replay.event();
  const auto found = run.steppedPast.find({event.when.group, event.item});
  return found != run.steppedPast.end() && replay.items()[event.item].events <= found->second;
}

PlaceId lastPointOfKernel(const compiler::DebugInfo& info) {
  const auto rank = [&](const compiler::SourcePlace& place) {
    const bool isKernels = place.kind == PointKind::Line && !info.scopes[place.scope].calledAt;
    return std::tuple(isKernels, place.location.line, place.location.column);
  };
  return std::ranges::max_element(info.places, {}, rank) - info.places.begin();
}

/// The first group after this one that must be interpreted whatever machine code finds.
uint64_t nextChosenGroup(const DebuggedLaunch& run, uint64_t group) {
  const std::vector<uint64_t>& chosen = run.tripwires->chosenGroups();
  const auto next = std::ranges::upper_bound(chosen, group);
  const uint64_t end = next != chosen.end() ? *next : run.timeline.groupCount();
  return std::min(end, std::max(group + 1, run.findings.firstGroup().value_or(end)));
}

}  // namespace

struct Session::Search {
  std::optional<Stop> stop;
  bool isComplete = true;
};

std::optional<Stop> Session::resume() {
  DebuggedLaunch& run = current();
  run.isOnDetour = false;
  Moment after = run.anchor;
  bool isPatient =
      run.trippedGroup == after.group || std::ranges::binary_search(run.tripwires->chosenGroups(), after.group);
  while (after.group < run.timeline.groupCount() || (stopsAllowed_ && run.findings.firstGroup())) {
    Search search = searchGroup(after, isPatient);
    if (search.stop) return search.stop;
    const uint64_t next =
        run.timeline.scan(after.group, nextChosenGroup(run, after.group), run.tripwires->alarm(), search.isComplete);
    run.findings.add(run.timeline.takeFindings());
    if (next != after.group) after = {next, 0};
    if (interruptPending() && next < run.timeline.groupCount()) {
      if (!stopsAllowed_) return std::nullopt;
      return stopAfterInterrupt(after);
    }
    isPatient = true;
  }
  run.isStopped = false;
  return std::nullopt;
}

Session::Search Session::searchGroup(Moment after, bool isPatient) {
  DebuggedLaunch& run = current();
  run.findings.add(run.timeline.takeFindings());
  const PlacedFinding* finding = stopsAllowed_ ? run.findings.first(after.group) : nullptr;
  if (finding != nullptr && (finding->position.when <= after || !run.tripwires->appliesTo(after.group))) {
    return {stopAt(*finding)};
  }
  if (!run.tripwires->appliesTo(after.group)) return {};

  const Clock::time_point deadline = Clock::now() + kSearchTime;
  Replay& replay = run.timeline.seek(after);
  while (!replay.ended()) {
    const Event& event = replay.next();
    printAt(event);
    if (const std::optional<Hit> hit = run.tripwires->test(replay); hit && !wasSteppedPast(run, replay)) {
      run.anchor = event.when;
      return {stopAt(Position::of(event), *hit)};
    }
    if (finding != nullptr && event.when >= finding->position.when) return {stopAt(*finding)};
    if (event.kind == Event::Kind::Problem && stopsAllowed_ && run.findings.add(replay.takeFindings())) {
      return searchGroup(after, true);
    }
    if (interruptPending() && event.kind == Event::Kind::Point) {
      run.anchor = event.when;
      return {arrive(Position::of(event), Stop::Reason::Interrupt)};
    }
    if (!isPatient && finding == nullptr && isPast(deadline, event)) {
      run.source.forms().addInterpretedTime(kSearchTime);
      return {.isComplete = false};
    }
  }
  return {};
}

Stop Session::stopAt(const PlacedFinding& finding) {
  DebuggedLaunch& run = current();
  const PlacedFinding& placed = run.shown.emplace_back(run.findings.take(finding));
  run.isOnDetour |= placed.position.when < run.anchor;
  if (!run.isOnDetour) run.anchor = placed.position.when;
  Stop stop = arrive(placed.position, Stop::Reason::Finding);
  stop.finding = placed.finding;
  return stop;
}

/// Machine code cannot be looked into, so the group runs again. One that still runs after a while is shown there,
/// which for an endless kernel is inside the loop.
Stop Session::stopAfterInterrupt(Moment after) {
  constexpr std::chrono::milliseconds kReplayTime{100};
  DebuggedLaunch& run = current();
  clearInterrupt();
  Replay& replay = run.timeline.seek(after);
  const Clock::time_point deadline = Clock::now() + kReplayTime;
  std::optional<Position> first;
  Position last = run.now;
  while (!replay.ended()) {
    const Event& event = replay.next();
    if (event.kind != Event::Kind::Point) continue;
    last = Position::of(event);
    if (!first) first = last;
    if (Clock::now() > deadline) break;
  }
  const Position position = replay.ended() ? first.value_or(last) : last;
  run.anchor = position.when;
  return arrive(position, Stop::Reason::Interrupt);
}

void Session::printAt(const Event& event) {
  DebuggedLaunch& run = *current_;
  if (event.kind != Event::Kind::Point || run.isOnDetour || event.when <= run.printedUpTo) return;
  for (const auto& [number, text] : run.tripwires->print(run.timeline.seek(event.when))) {
    run.printedUpTo = event.when;
    ++find(number).hits;
    front_.print(text);
  }
}

std::optional<Stop> Session::step(Stride stride) { return stepUntil(endsOfStep(stride)); }

std::function<bool(PlaceId)> Session::endsOfStep(Stride stride) const {
  return [stride, &info = current().info(), functions = functionsFrom(current().frame)](PlaceId place) {
    const PointKind kind = info.places[place].kind;
    if (stride == Stride::Into) return kind != PointKind::Return;
    return kind == PointKind::Line && functions.contains(info.scopeOf(place).function);
  };
}

std::optional<Stop> Session::stepOut() {
  DebuggedLaunch& run = current();
  const compiler::DebugInfo& info = run.info();
  const std::set<compiler::ScopeId> callers = functionsFrom(run.frame + 1);
  // The kernel has no caller to return to. Its closing brace is the last chance to look at the work-item.
  const std::optional<PlaceId> end = callers.empty() ? std::optional(lastPointOfKernel(info)) : std::nullopt;
  std::optional<Stop> stop =
      stepUntil([&](PlaceId place) { return place == end || callers.contains(info.scopeOf(place).function); });
  if (stop && stop->reason == Stop::Reason::Step) {
    if (const auto returned = info.find(compiler::kReturnedValue, run.now.place)) {
      stop->returned = context(0).variable(*returned);
    }
  }
  return stop;
}

std::optional<Stop> Session::runUntil(const std::optional<SourceSpot>& spot) {
  DebuggedLaunch& run = current();
  const compiler::DebugInfo& info = run.info();
  const PlaceId start = info.callPath(run.now.place)[run.frame];
  const std::set<compiler::ScopeId> callers = functionsFrom(run.frame + 1);
  std::vector<PlaceId> targets;
  if (spot) {
    if (const std::optional<Location> location = resolve(*spot)) targets = run.source.pointsAt(*spot, *location);
    if (targets.empty()) throw std::runtime_error(fmt::format("this kernel has no code at {}", spot->text()));
  }
  return stepUntil([&](PlaceId place) {
    const compiler::ScopeId function = info.scopeOf(place).function;
    if (callers.contains(function)) return true;
    if (spot) return std::ranges::find(targets, place) != targets.end();
    return function == info.scopeOf(start).function && info.places[place].kind == PointKind::Line &&
           run.source.locate(place).line > run.source.locate(start).line;
  });
}

std::set<compiler::ScopeId> Session::functionsFrom(size_t frame) const {
  const compiler::DebugInfo& info = current().info();
  const std::vector<PlaceId> path = info.callPath(current().now.place);
  std::set<compiler::ScopeId> functions;
  for (size_t i = frame; i < path.size(); ++i) functions.insert(info.scopeOf(path[i]).function);
  return functions;
}

/// Only the work-item in focus can stop. The others run as far as they must to let it pass barriers.
std::optional<Stop> Session::stepUntil(const std::function<bool(PlaceId)>& isTarget) {
  DebuggedLaunch& run = current();
  const ItemIndex focus = run.focus();
  Replay& replay = run.timeline.seek(run.now.when);
  Position last = run.now;
  while (!replay.ended() && run.timeline.stage().runner.stopOf(focus.item) != abi::kReturned) {
    const Event& event = replay.next();
    printAt(event);
    const bool mayHaveFindings = event.kind == Event::Kind::Problem || replay.ended();
    if (mayHaveFindings) run.findings.add(replay.takeFindings());
    if (mayHaveFindings && run.findings.concerns(focus)) return stopAt(*run.findings.first(focus.group, focus.item));
    const bool isInterrupted = event.kind == Event::Kind::Point && interruptPending();
    if ((event.item != focus.item || replay.ended()) && !isInterrupted) continue;

    last = Position::of(event);
    const std::optional<Hit> hit = run.tripwires->test(replay);
    if (hit || isInterrupted || (event.kind == Event::Kind::Point && isTarget(event.place))) {
      noteStep(last);
      return hit ? stopAt(last, *hit) : arrive(last, isInterrupted ? Stop::Reason::Interrupt : Stop::Reason::Step);
    }
  }
  const bool hasFinished = run.timeline.stage().runner.stopOf(focus.item) == abi::kReturned;
  if (!hasFinished && run.findings.firstGroup() == focus.group) return stopAt(*run.findings.first(focus.group));
  front_.notify(fmt::format("Work-item {} {}; continuing.", runtime::formatId(describe(last).workItem.global),
                            hasFinished ? "has finished" : "cannot pass its barrier"));
  noteStep(last);
  return resume();
}

void Session::noteStep(const Position& position) {
  DebuggedLaunch& run = current();
  if (run.isOnDetour) {
    run.steppedPast[{position.when.group, position.item}] =
        run.timeline.seek(position.when).items()[position.item].events;
  } else {
    run.anchor = position.when;
  }
}

}  // namespace clscope::debugger
