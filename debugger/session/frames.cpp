// Frames, variables and expressions of the work-item in focus.
#include <fmt/format.h>

#include "debugger/session/debugged_launch.h"
#include "debugger/session/session.h"
#include "interpreter/bytecode.h"

namespace clscope::debugger {

Context Session::context(size_t frame) {
  DebuggedLaunch& run = current();
  return {run.view(), run.now.item, run.info().callPath(run.now.place).at(frame)};
}

Whereabouts Session::whereabouts() { return describe(current().now); }

std::vector<Frame> Session::frames() {
  DebuggedLaunch& run = current();
  std::vector<Frame> frames;
  for (const PlaceId place : run.info().callPath(run.now.place)) {
    frames.push_back({run.info().scopeOf(place).functionName, run.source.locate(place)});
  }
  for (const runtime::HostFrame& host : run.launch.enqueuedAt.frames()) {
    frames.push_back({host.function, {.file = host.file, .line = host.line}, true});
  }
  return frames;
}

size_t Session::selectedFrame() const { return current().frame; }

void Session::selectFrame(size_t index) {
  DebuggedLaunch& run = current();
  if (index >= run.info().callPath(run.now.place).size()) {
    throw std::runtime_error(fmt::format("the kernel has no frame {}", index));
  }
  run.frame = index;
}

std::vector<NamedValue> Session::variables(Variables which, size_t frame) {
  const Context here = context(frame);
  std::vector<NamedValue> values;
  for (const compiler::VariableId id : here.info().variablesAt(here.place)) {
    const compiler::Variable& variable = here.info().variables[id];
    const bool isShown = variable.isArgument == (which == Variables::Arguments) && !variable.name.empty() &&
                         variable.name != compiler::kReturnedValue;
    if (isShown) values.push_back({variable.name, here.variable(id)});
  }
  return values;
}

Session::Result Session::evaluate(const std::string& expression) {
  Evaluation evaluation = evaluator_->evaluate(context(current().frame), expression);
  evaluator_->noteIfUnwritten(context(current().frame), expression, evaluation.value);
  return {std::move(evaluation.value), std::move(evaluation.printed), !evaluation.changes.empty()};
}

std::shared_ptr<const SourceType> Session::typeOf(const std::string& expression) {
  return evaluator_->typeOf(context(current().frame), expression);
}

void Session::assign(const std::string& expression) {
  DebuggedLaunch& run = current();
  // A change to the past may shift the moments after it, but `continue` must go on from the last stop.
  const std::optional<Edit::Time> lastStop =
      run.now.when < run.anchor ? std::optional(run.timeline.seek(run.anchor).editTime()) : std::nullopt;
  std::vector<Evaluation::Change> changes = evaluator_->changesOf(context(run.frame), expression);
  if (changes.empty()) throw std::runtime_error(fmt::format("'{}' changes nothing", expression));
  for (const auto& [address, bytes] : changes) {
    const bool isConstant =
        address.space == Address::Space::Global &&
        run.timeline.stage().memory.find(interpreter::addressIn<std::byte>(address.value), address.size) == nullptr;
    if (isConstant) throw std::runtime_error("the program's own constants cannot be changed");
  }
  for (Evaluation::Change& change : changes) run.timeline.edit(change.address, std::move(change.bytes));
  // What was known of the future no longer holds.
  run.findings.clear();
  if (lastStop) {
    const Moment shifted = run.timeline.find(*lastStop);
    if (run.origin.when == run.anchor) run.origin.when = shifted;
    run.anchor = shifted;
  }
  run.isOnDetour &= run.anchor != run.now.when;
  for (PlacedFinding& shown : run.shown) shown.otherSide.reset();
}

std::pair<uintptr_t, Value> Session::read(const Value& address, std::shared_ptr<const SourceType> type,
                                          uint64_t count) {
  const Context here = context(current().frame);
  const bool holdsAddress = address.type->kind == SourceType::Kind::Pointer || address.isInteger();
  if (!holdsAddress && !address.address) throw std::runtime_error("expected a pointer, an array or an address");
  std::byte* start =
      holdsAddress ? interpreter::addressIn<std::byte>(address.bits()) : here.replay.bytesAt(*address.address).data();
  return {interpreter::wordOf(start), here.read(arrayOf(std::move(type), count), start)};
}

std::string Session::format(const Value& value, char letter) {
  return formatValue(value, {letter, [&](const Value& pointer) { return context(0).describeTarget(pointer); }});
}

std::string Session::formatWithRemark(const Value& value, char letter) {
  return format(value, letter) + (value.isUnwritten() ? " (unwritten)" : "");
}

const std::vector<std::string>& Session::fileLines(const std::string& file) const {
  return launch().code->sourceMap().fileLines(file);
}

std::optional<Location> Session::resolve(const SourceSpot& spot) { return current().source.resolve(spot); }

std::vector<std::string> Session::functionNames() { return current().source.functionNames(); }

}  // namespace clscope::debugger
