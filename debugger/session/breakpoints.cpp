// Setting and changing breakpoints.
#include <fmt/format.h>

#include <algorithm>

#include "debugger/session/debugged_launch.h"
#include "debugger/session/session.h"
#include "interpreter/bytecode.h"
#include "runtime/findings/text_form.h"
#include "support/paths.h"

namespace clscope::debugger {

const Breakpoint& Session::addBreakpoint(Breakpoint breakpoint) {
  breakpoint.number = lastNumber_ + 1;
  if (breakpoint.isWatchpoint()) bindWatchpoint(breakpoint);
  if (isStopped()) {
    breakpoint.location = breakpoint.hasSpot() ? resolve(breakpoint.spot) : std::nullopt;
    Tripwires::validate(breakpoint, current_->source);
    if (!selectsAny(breakpoint.filter, launch().range)) {
      front_.notify(fmt::format("This launch has no {} {}; a later one may.",
                                breakpoint.filter.kind == Filter::Kind::Item ? "work-item" : "work-group",
                                runtime::formatId(breakpoint.filter.id)));
    }
  }
  ++lastNumber_;
  breakpoints_.push_back(std::move(breakpoint));
  rearm();
  return breakpoints_.back();
}

void Session::bindWatchpoint(Breakpoint& watchpoint) {
  DebuggedLaunch& run = current();
  const Context here = context(run.frame);
  watchpoint.watched = evaluator_->locate(here, watchpoint.text);
  const Address& address = *watchpoint.watched->address;
  if (address.space == Address::Space::Global) {
    watchpoint.watchedMemory = runtime::regionAt(interpreter::addressIn<void>(address.value));
  } else if (address.space == Address::Space::Private) {
    if (watchpoint.filter.kind != Filter::Kind::None) {
      throw std::runtime_error(
          "a private variable belongs to the work-item in focus; choose another with 'item' first");
    }
    watchpoint.filter = {Filter::Kind::Item, whereabouts().workItem.global};
    if (run.isOnDetour) noteStep(run.now);
  }
}

void Session::resolveBreakpoint(Breakpoint& breakpoint, KernelSource& source) {
  if (!breakpoint.hasSpot() || (breakpoint.location && breakpoint.spot.function.empty())) return;
  const std::optional<Location> location = source.resolve(breakpoint.spot);
  if (!location) return;
  breakpoint.location = location;
  if (breakpoint.hasMoved()) {
    front_.notify(fmt::format("{} moves to {}:{}, because line {} has no code.", breakpoint.title(),
                              displayPath(location->file), location->line, breakpoint.spot.line));
  }
}

Breakpoint& Session::find(unsigned number) {
  const auto found = std::ranges::find(breakpoints_, number, &Breakpoint::number);
  if (found == breakpoints_.end()) throw std::runtime_error(fmt::format("there is no breakpoint number {}", number));
  return *found;
}

void Session::deleteBreakpoint(unsigned number) {
  breakpoints_.erase(breakpoints_.begin() + (&find(number) - breakpoints_.data()));
  rearm();
}

void Session::enableBreakpoint(unsigned number, bool enabled) {
  find(number).enabled = enabled;
  rearm();
}

void Session::setCondition(unsigned number, const std::string& condition) {
  Breakpoint changed = find(number);
  changed.condition = condition;
  if (isStopped()) Tripwires::validate(changed, current_->source);
  find(number) = changed;
  rearm();
}

void Session::rearm() {
  if (current_ != nullptr)
    current_->tripwires.emplace(breakpoints_, current_->source, current_->launch.range, *evaluator_);
}

Stop Session::stopAt(const Position& position, const Hit& hit) {
  Stop stop = arrive(position, Stop::Reason::Breakpoint);
  current().trippedGroup = position.when.group;
  Breakpoint& breakpoint = find(hit.number);
  ++breakpoint.hits;
  stop.breakpoint = breakpoint;
  stop.access = hit.access;
  if (!hit.error.empty())
    stop.remark = fmt::format("Error in the condition '{}': {}.", breakpoint.condition, hit.error);
  if (breakpoint.temporary) deleteBreakpoint(hit.number);
  return stop;
}

}  // namespace clscope::debugger
