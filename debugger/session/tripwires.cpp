#include "debugger/session/tripwires.h"

#include <fmt/format.h>

#include <algorithm>

#include "debugger/session/position.h"
#include "debugger/values/format.h"

namespace clscope::debugger {
namespace {

using compiler::ExpressionError;
using Kind = Breakpoint::Kind;

const std::shared_ptr<const compiler::Expression>& conditionAt(KernelForms& forms, PlaceId place,
                                                               const std::string& text) {
  const auto& condition = forms.expression(place, "!!(" + text + ")");
  if (condition->type->kind != SourceType::Kind::Signed) {
    throw ExpressionError("a condition must be a scalar; use any() or all() on a vector");
  }
  return condition;
}

std::string printCall(const Breakpoint& breakpoint) { return "printf(" + breakpoint.text + ")"; }

std::string printedBy(const Breakpoint& breakpoint, const Context& context, Evaluator& evaluator) {
  if (!breakpoint.isLogMessage) {
    return evaluator.run(context, context.replay.stage().forms.expression(context.place, printCall(breakpoint)))
        .printed;
  }
  std::string line;
  for (std::string_view rest = breakpoint.text;;) {
    const size_t open = rest.find('{');
    const size_t close = rest.find('}', open);
    if (close == std::string_view::npos) return line.append(rest) + '\n';
    line += rest.substr(0, open);
    line += formatValue(evaluator.evaluate(context, std::string(rest.substr(open + 1, close - open - 1))).value);
    rest.remove_prefix(close + 1);
  }
}

void compileAt(const Breakpoint& breakpoint, KernelForms& forms, PlaceId place) {
  if (!breakpoint.condition.empty()) conditionAt(forms, place, breakpoint.condition);
  if (breakpoint.kind == Kind::Print && !breakpoint.isLogMessage) forms.expression(place, printCall(breakpoint));
}

/// A loop's variable is unknown at the first point of the loop's line, so a point where the expressions do not compile
/// is left out. If they compile nowhere, all stay, and the first to be reached reports the error.
std::vector<PlaceId> usablePoints(const Breakpoint& breakpoint, KernelSource& source) {
  if (!breakpoint.location) return {};
  const std::vector<PlaceId> all = source.pointsAt(breakpoint.spot, *breakpoint.location);
  std::vector<PlaceId> usable;
  std::ranges::copy_if(all, std::back_inserter(usable), [&](PlaceId place) {
    try {
      compileAt(breakpoint, source.forms(), place);
      return true;
    } catch (const ExpressionError&) {
      return false;
    }
  });
  return usable.empty() ? all : usable;
}

/// Narrows an array to its element at this offset.
void narrow(WatchedAccess& access, size_t offset) {
  while (access.value.type->kind == SourceType::Kind::Array) {
    const size_t size = access.value.type->element->size;
    const size_t index = offset / size;
    offset %= size;
    if (access.name.find_first_of("@*") != std::string::npos && !access.name.ends_with(']')) {
      access.name = "(" + access.name + ")";
    }
    access.name += fmt::format("[{}]", index);
    access.value = access.value.element(index);
    if (access.old) access.old = access.old->element(index);
  }
}

/// Nothing for a write that changes nothing.
std::optional<WatchedAccess> describeAccess(const Breakpoint& watchpoint, const Replay& replay) {
  const Address& watched = *watchpoint.watched->address;
  const Address touched = replay.stableAddress(replay.event().bytes);
  const uintptr_t first = std::max(watched.value, touched.value);
  const uintptr_t end = std::min(watched.value + watched.size, touched.value + touched.size);
  const std::span<const std::byte> now = replay.bytesAt(watched);
  WatchedAccess access{.name = watchpoint.text, .value = {watchpoint.watched->type, {now.begin(), now.end()}}};
  size_t offset = first - watched.value;
  if (watchpoint.kind == Kind::Watch) {
    const std::span<const std::byte> before = replay.overwritten().subspan(first - touched.value, end - first);
    const size_t same = std::ranges::mismatch(before, now.subspan(offset)).in1 - before.begin();
    if (same == before.size() && !replay.isFirstWrite()) return std::nullopt;
    access.old = access.value;
    if (replay.isFirstWrite()) access.old->written.assign(now.size(), false);
    std::ranges::copy(before, access.old->bytes.data() + offset);
    if (same != before.size()) offset += same;
  }
  narrow(access, offset);
  return access;
}

}  // namespace

bool selectsAny(const Filter& filter, const runtime::NDRange& range) {
  for (size_t d = 0; d < filter.id.size(); ++d) {
    if (filter.kind == Filter::Kind::Item && filter.id[d] - range.offset[d] >= range.global[d]) return false;
    if (filter.kind == Filter::Kind::Group && filter.id[d] >= range.groupCount()[d]) return false;
  }
  return true;
}

Tripwires::Tripwires(std::span<const Breakpoint> breakpoints, KernelSource& source, const runtime::NDRange& range,
                     Evaluator& evaluator)
    : evaluator_(evaluator) {
  for (const Breakpoint& breakpoint : breakpoints) {
    if (!breakpoint.enabled || !selectsAny(breakpoint.filter, range)) continue;
    Wire wire{breakpoint, usablePoints(breakpoint, source)};
    if (wire.points.empty() && !breakpoint.isWatchpoint()) continue;
    if (breakpoint.filter.kind == Filter::Kind::Group) {
      wire.group = runtime::linearIndex(breakpoint.filter.id, range.groupCount());
    } else if (breakpoint.filter.kind == Filter::Kind::Item) {
      const ItemIndex index = ItemIndex::of(range.workItemAt(breakpoint.filter.id), range);
      wire.group = index.group;
      wire.item = index.item;
    }
    if (wire.group) {
      chosenGroups_.push_back(*wire.group);
    } else {
      addToAlarm(wire, source.forms());
    }
    wires_.push_back(std::move(wire));
  }
  std::ranges::sort(chosenGroups_);
}

void Tripwires::validate(const Breakpoint& breakpoint, KernelSource& source) {
  const std::vector<PlaceId> points = usablePoints(breakpoint, source);
  if (!points.empty()) compileAt(breakpoint, source.forms(), points.back());
}

void Tripwires::addToAlarm(const Wire& wire, KernelForms& forms) {
  const Breakpoint& breakpoint = wire.breakpoint;
  if (breakpoint.isWatchpoint()) {
    const Address& address = *breakpoint.watched->address;
    (breakpoint.kind == Kind::Watch ? alarm_.writes : alarm_.reads).push_back(address);
    alarm_.triggers.reads |= breakpoint.kind == Kind::ReadWatch;
    alarm_.triggers.localMemory |= address.space == Address::Space::Local;
  }
  for (const PlaceId place : wire.points) {
    try {
      alarm_.triggers.points.push_back(
          {place, breakpoint.condition.empty() ? nullptr : conditionAt(forms, place, breakpoint.condition)});
    } catch (const ExpressionError&) {
      alarm_.triggers.points.push_back({place, nullptr});
    }
  }
}

bool Tripwires::hasPrints() const {
  return std::ranges::any_of(wires_, [](const Wire& wire) { return wire.breakpoint.kind == Kind::Print; });
}

bool Tripwires::appliesTo(uint64_t group) const {
  return !alarm_.empty() || std::ranges::binary_search(chosenGroups_, group);
}

bool Tripwires::isAt(const Wire& wire, const Replay& replay) {
  const Event& event = replay.event();
  if (wire.group.value_or(event.when.group) != event.when.group || wire.item.value_or(event.item) != event.item) {
    return false;
  }
  if (!wire.breakpoint.isWatchpoint()) {
    return event.kind == Event::Kind::Point && std::ranges::find(wire.points, event.place) != wire.points.end();
  }
  return event.kind == (wire.breakpoint.kind == Kind::Watch ? Event::Kind::Write : Event::Kind::Read) &&
         wire.breakpoint.watched->address->overlaps(replay.stableAddress(event.bytes));
}

bool Tripwires::conditionHolds(const Wire& wire, const Context& context) const {
  const std::string& text = wire.breakpoint.condition;
  return text.empty() ||
         evaluator_.run(context, conditionAt(context.replay.stage().forms, context.place, text)).value.bits() != 0;
}

std::optional<Hit> Tripwires::test(Replay& replay) const {
  for (const Wire& wire : wires_) {
    if (wire.breakpoint.kind == Kind::Print || !isAt(wire, replay)) continue;
    Hit hit{wire.breakpoint.number};
    if (wire.breakpoint.isWatchpoint()) {
      hit.access = describeAccess(wire.breakpoint, replay);
      if (!hit.access) continue;
    }
    try {
      if (!conditionHolds(wire, {replay, replay.event().item, replay.event().place})) continue;
    } catch (const ExpressionError& error) {
      hit.error = error.what();
    }
    return hit;
  }
  return std::nullopt;
}

std::vector<std::pair<unsigned, std::string>> Tripwires::print(Replay& replay) const {
  std::vector<std::pair<unsigned, std::string>> output;
  for (const Wire& wire : wires_) {
    if (wire.breakpoint.kind != Kind::Print || !isAt(wire, replay)) continue;
    const Context context{replay, replay.event().item, replay.event().place};
    try {
      if (!conditionHolds(wire, context)) continue;
      output.emplace_back(wire.breakpoint.number, printedBy(wire.breakpoint, context, evaluator_));
    } catch (const ExpressionError& error) {
      output.emplace_back(wire.breakpoint.number, fmt::format("{}: {}\n", wire.breakpoint.title(), error.what()));
    }
  }
  return output;
}

}  // namespace clscope::debugger
