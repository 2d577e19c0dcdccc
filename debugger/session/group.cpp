// The other work-items of the launch and of the group.
#include <fmt/format.h>

#include <algorithm>

#include "debugger/session/debugged_launch.h"
#include "debugger/session/session.h"
#include "debugger/timeline/interrupt.h"
#include "runtime/findings/text_form.h"

namespace clscope::debugger {
namespace {

/// How far a work-item has come, in terms that fit any other.
struct Progress {
  PlaceId point = 0;
  uint64_t visit = 0;
  uint64_t phase = 0;
};

Progress progressAt(Timeline& timeline, const Position& position) {
  Progress progress;
  std::map<PlaceId, uint64_t> visits;
  timeline.visit(position.when, position.item, [&](Replay& replay) {
    const Event& event = replay.event();
    if (event.kind != Event::Kind::Point || event.item != position.item) return;
    progress = {event.place, ++visits[event.place], timeline.stage().runner.phase()};
  });
  return progress;
}

/// Where the work-item has made the same progress or, failing that, its last line before the same barrier or the end.
std::pair<Position, bool> findPeer(Timeline& timeline, ItemIndex peer, const Progress& progress) {
  const interpreter::GroupRunner& runner = timeline.stage().runner;
  Replay& replay = timeline.open(peer.group, peer.item);
  std::optional<Position> nearest;
  uint64_t visits = 0;
  while (!replay.ended() && runner.stopOf(peer.item) != abi::kReturned) {
    throwIfInterrupted();
    const Event& event = replay.next();
    if (event.kind != Event::Kind::Point || event.item != peer.item) continue;
    if (event.place == progress.point && ++visits == progress.visit) return {Position::of(event), true};
    if (runner.phase() <= progress.phase) nearest = Position::of(event);
  }
  if (!nearest) throw std::runtime_error("that work-item never starts, because its group is abandoned");
  return {*nearest, false};
}

/// Without the dimensions of length 1, slowest first.
std::vector<uint64_t> shapeOf(const runtime::Size3& size) {
  std::vector<uint64_t> shape;
  std::copy_if(size.rbegin(), size.rend(), std::back_inserter(shape), [](uint64_t length) { return length > 1; });
  return shape.empty() ? std::vector<uint64_t>{1} : shape;
}

void addCells(const Value& value, Grid& grid) {
  if (value.type->kind != SourceType::Kind::Array) {
    grid.cells.push_back({value});
    return;
  }
  for (size_t i = 0; i < value.type->count; ++i) addCells(value.element(i), grid);
}

}  // namespace

Stop Session::focus(const runtime::Size3& globalId) {
  DebuggedLaunch& run = current();
  const runtime::NDRange& range = run.launch.range;
  if (!selectsAny({Filter::Kind::Item, globalId}, range)) {
    runtime::Size3 last = range.offset;
    for (size_t d = 0; d < last.size(); ++d) last[d] += range.global[d] - 1;
    throw std::runtime_error(fmt::format("there is no work-item {}; this launch has {} to {}",
                                         runtime::formatId(globalId), runtime::formatId(range.offset),
                                         runtime::formatId(last)));
  }
  const ItemIndex target = ItemIndex::of(range.workItemAt(globalId), range);
  if (target == run.focus()) return {.reason = Stop::Reason::Focus, .where = whereabouts()};
  if (const std::optional<Position> side = otherSideOfRace(true); side && side->index() == target) return otherSide();
  if (target == run.origin.index()) return detourTo(run.origin);
  if (target.group == run.now.when.group && run.view().ended()) {
    return detourTo({run.now.when, target.item, run.view().items()[target.item].place});
  }

  const unsigned line = run.source.locate(run.origin.place).line;
  const auto [position, isExact] = findPeer(run.timeline, target, progressAt(run.timeline, run.origin));
  Stop stop = detourTo(position);
  if (!isExact) stop.remark = fmt::format("It does not get to line {} this time.", line);
  return stop;
}

Stop Session::otherSide() {
  const std::optional<Position> side = otherSideOfRace(false);
  if (!side) throw std::runtime_error("this launch has not stopped at a race between two work-items");
  current().origin = *side;
  return detourTo(*side);
}

std::optional<Position> Session::otherSideOfRace(bool onlyFromOneSide) const {
  const DebuggedLaunch& run = current();
  for (size_t i = run.shown.size(); i-- > 0;) {
    const PlacedFinding& race = run.shown[i];
    if (!race.otherSide) continue;
    if (race.otherSide->when == run.now.when) return race.position;
    if (race.position.when == run.now.when) return race.otherSide;
    if (!onlyFromOneSide) return race.otherSide->index() == run.focus() ? race.position : race.otherSide;
  }
  return std::nullopt;
}

const Position& Session::position() const { return current().now; }

Stop Session::detourTo(const Position& position) {
  Stop stop = arrive(position, Stop::Reason::Focus);
  current().isOnDetour = position.when != current().anchor;
  return stop;
}

std::vector<ItemState> Session::items() {
  using Kind = ItemState::Kind;
  DebuggedLaunch& run = current();
  const Replay& replay = run.view();
  std::vector<ItemState> states;
  for (uint32_t item = 0; item < replay.items().size(); ++item) {
    const std::optional<uint32_t> stop =
        run.shownAt == run.now.when ? run.timeline.stage().runner.stopOf(item) : std::nullopt;
    const Kind kind = stop == abi::kReturned            ? Kind::Finished
                      : stop                            ? Kind::AtBarrier
                      : item == run.now.item            ? Kind::Running
                      : replay.items()[item].events > 0 ? Kind::PastBarrier
                                                        : Kind::NotStarted;
    ItemState& state = states.emplace_back(ItemState{replay.workItem(item), kind});
    if (kind == Kind::Finished || kind == Kind::NotStarted) continue;
    for (const PlaceId place :
         run.info().callPath(kind == Kind::Running ? run.now.place : replay.items()[item].place)) {
      state.path.push_back(run.source.locate(place));
    }
  }
  return states;
}

Grid Session::across(const std::string& expression) {
  DebuggedLaunch& run = current();
  Grid grid{.name = expression,
            .typeName = typeOf(expression)->name,
            .shape = shapeOf(run.launch.range.groupSize(whereabouts().workItem.group)),
            .cells = survey(run.now, run.frame, expression)};
  grid.cells[run.now.item].focused = true;

  if (!run.previousStop || run.previousStop->position.when.group != run.now.when.group) return grid;
  const Position& previous = run.previousStop->position;
  const std::vector<PlaceId> path = run.info().callPath(previous.place);
  const compiler::ScopeId function = run.info().scopeOf(run.info().callPath(run.now.place)[run.frame]).function;
  const auto frame =
      std::ranges::find(path, function, [&](PlaceId place) { return run.info().scopeOf(place).function; });
  if (frame == path.end()) return grid;
  const std::vector<Grid::Cell> before = survey(previous, frame - path.begin(), expression);
  for (size_t i = 0; i < before.size(); ++i) {
    const std::optional<Value>& value = grid.cells[i].value;
    const std::optional<Value>& old = before[i].value;
    grid.cells[i].changed = value && old && !old->isUnwritten() && value->bytes != old->bytes;
  }
  return grid;
}

std::vector<Grid::Cell> Session::survey(const Position& position, size_t frame, const std::string& expression) {
  DebuggedLaunch& run = current();
  std::vector<Grid::Cell> cells(run.view().items().size());
  const auto evaluate = [&](Replay& replay, uint32_t item, PlaceId place) {
    const std::vector<PlaceId> path = run.info().callPath(place);
    const Context context{replay, item, path[std::min(frame, path.size() - 1)]};
    try {
      Value& value = cells[item].value.emplace(evaluator_->evaluate(context, expression).value);
      evaluator_->noteIfUnwritten(context, expression, value);
    } catch (const compiler::ExpressionError& error) {
      cells[item].error = error.what();
    }
  };

  if (Replay& replay = run.timeline.seek(position.when); replay.ended()) {
    for (uint32_t item = 0; item < cells.size(); ++item) {
      evaluate(replay, item, replay.items()[item].place);
      if (run.timeline.stage().runner.stopOf(item) == abi::kReturned) cells[item].error.clear();
    }
    return cells;
  }
  const Progress progress = progressAt(run.timeline, position);
  std::vector<uint64_t> visits(cells.size());
  Replay& replay = run.timeline.open(position.when.group);
  for (size_t left = cells.size(); left > 0 && !replay.ended();) {
    throwIfInterrupted();
    const Event& event = replay.next();
    const bool isThere = event.item == position.item
                             ? event.when >= position.when && visits[event.item]++ == 0
                             : event.kind == Event::Kind::Point && event.place == progress.point &&
                                   ++visits[event.item] == progress.visit;
    if (!isThere) continue;
    evaluate(replay, event.item, position.place);
    --left;
  }
  return cells;
}

std::vector<Grid> Session::localMemory() {
  DebuggedLaunch& run = current();
  const Context here = context(0);
  const bool canCompare = run.previousStop && run.previousStop->position.when.group == run.now.when.group;
  const runtime::Size3 groupSize = run.launch.range.groupSize(whereabouts().workItem.group);
  std::vector<Grid> grids;
  for (const auto& [name, array] : here.localArrays()) {
    Grid& grid = grids.emplace_back(Grid{.name = name, .typeName = array.type->name});
    for (const SourceType* type = array.type.get(); type->kind == SourceType::Kind::Array; type = type->element) {
      grid.shape.push_back(type->count);
    }
    addCells(array, grid);
    if (grid.shape.size() == 1 && grid.cells.size() == runtime::volume(groupSize)) grid.shape = shapeOf(groupSize);
    for (Grid::Cell& cell : grid.cells) {
      const Address& address = *cell.value->address;
      cell.changed = canCompare && !cell.value->isUnwritten() &&
                     (!run.previousStop->localWritten[address.value] ||
                      !std::equal(cell.value->bytes.begin(), cell.value->bytes.end(),
                                  &run.previousStop->localMemory[address.value]));
    }
  }
  return grids;
}

}  // namespace clscope::debugger
