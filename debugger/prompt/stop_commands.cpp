#include <fmt/format.h>

#include "debugger/prompt/command_table.h"
#include "debugger/prompt/console.h"
#include "runtime/findings/text_form.h"

namespace clscope::debugger {
namespace {

using Kind = Breakpoint::Kind;
using Operand = Command::Operand;

std::string formatQualifiers(const Breakpoint& breakpoint) {
  std::string text;
  if (breakpoint.filter.kind != Filter::Kind::None) {
    text += fmt::format(", {} {}", breakpoint.filter.kind == Filter::Kind::Item ? "work-item" : "group",
                        runtime::formatId(breakpoint.filter.id));
  }
  return breakpoint.condition.empty() ? text : text + " if " + breakpoint.condition;
}

std::string formatSubject(const Breakpoint& breakpoint) {
  if (breakpoint.kind == Kind::Launch)
    return breakpoint.text.empty() ? "every launch" : "launches of " + breakpoint.text;
  if (breakpoint.isWatchpoint()) return breakpoint.text;
  return breakpoint.location ? formatPlace(*breakpoint.location) : breakpoint.spot.text();
}

void add(Breakpoint wanted, Session& session, const Console& console) {
  const Breakpoint& added = session.addBreakpoint(std::move(wanted));
  std::string text = fmt::format("{}{}{}{}", added.title(), added.hasSpot() ? " at " : ": ", formatSubject(added),
                                 formatQualifiers(added));
  if (added.hasMoved()) text += fmt::format(" (moved from line {}, which has no code)", added.spot.line);
  if (added.hasSpot() && !added.location)
    text += " is pending: this program has no code there, so it waits for one that has";
  console.line(text);
}

void readPlace(Breakpoint& breakpoint, Session& session, Arguments& arguments) {
  breakpoint.spot = arguments.spot(currentPlace(session));
  arguments.qualifiers(breakpoint);
}

auto breakAt(bool temporary) {
  return [=](Session& session, Arguments& arguments, Console& console) {
    Breakpoint breakpoint{.temporary = temporary};
    readPlace(breakpoint, session, arguments);
    add(breakpoint, session, console);
  };
}

auto watch(Kind kind) {
  return [=](Session& session, Arguments& arguments, Console& console) {
    Breakpoint watchpoint{.kind = kind, .text = arguments.expressionBeforeQualifiers()};
    arguments.qualifiers(watchpoint);
    add(watchpoint, session, console);
  };
}

void addPrint(Session& session, Arguments& arguments, Console& console) {
  Breakpoint print{.kind = Kind::Print};
  Arguments place = arguments.beforeFormatString();
  readPlace(print, session, place);
  print.text = arguments.expression();
  add(print, session, console);
}

void catchLaunch(Session& session, Arguments& arguments, Console& console) {
  const Breakpoint catchpoint{.kind = Kind::Launch, .text = std::string(arguments.word())};
  arguments.expectEnd();
  add(catchpoint, session, console);
}

/// A breakpoint's number. One that is too large must not wrap round to another's.
unsigned readNumber(Arguments& arguments) { return std::min<uint64_t>(arguments.number(), ~0U); }

/// Applies `action` to the breakpoints named, or to all.
auto forEachNamed(void (*action)(Session&, unsigned)) {
  return [=](Session& session, Arguments& arguments, Console&) {
    std::vector<unsigned> numbers;
    arguments.accept("breakpoints");
    while (!arguments.empty()) numbers.push_back(readNumber(arguments));
    if (numbers.empty()) {
      for (const Breakpoint& breakpoint : session.breakpoints()) numbers.push_back(breakpoint.number);
    }
    for (const unsigned number : numbers) action(session, number);
  };
}

void list(Session& session, Arguments& /*arguments*/, Console& console) {
  constexpr std::array kTypes{"breakpoint", "dprintf", "watchpoint", "read watch", "catchpoint"};
  console.line(session.breakpoints().empty() ? "No breakpoints or watchpoints."
                                             : "Num  Type        Enabled  Hits  What");
  for (const Breakpoint& each : session.breakpoints()) {
    console.line(fmt::format("{:<5}{:<12}{:<9}{:<6}{}{}{}{}{}", each.number, kTypes.at(static_cast<size_t>(each.kind)),
                             each.enabled ? "yes" : "no", each.hits, formatSubject(each), formatQualifiers(each),
                             each.kind == Kind::Print ? ", " + each.text : "", each.temporary ? " (temporary)" : "",
                             each.hasSpot() && !each.location ? " (pending)" : ""));
  }
}

void addBreakpointKinds(CommandTable& table) {
  table.add({.name = "break",
             .aliases = {"b", "br"},
             .usage = "[LINE | FILE:LINE | FUNCTION] [item X[,Y[,Z]] | group X[,Y[,Z]]] [if EXPR]",
             .summary = "Stop whenever a work-item gets to a line or a function.",
             .details = "Lines are those of your .py or .cl file. One in a program that is not built yet waits for it.",
             .examples = {"break 16", "break reduce.py:16 item 5", "break blur group 2,3 if x > y"},
             .operand = Operand::Spot,
             .run = breakAt(false)});
  table.add({.name = "tbreak",
             .usage = "(as for break)",
             .summary = "Stop there once.",
             .examples = {"tbreak 16 item 900"},
             .operand = Operand::Spot,
             .run = breakAt(true)});
  table.add({.name = "watch",
             .usage = "LVALUE [item X[,Y[,Z]] | group X[,Y[,Z]]] [if EXPR]",
             .summary = "Stop just after a write changes private, local or global memory.",
             .details = "A watch on global memory also holds in later launches.",
             .examples = {"watch sum", "watch tile[2][3] group 7", "watch out[100]@4"},
             .operand = Operand::Expression,
             .run = watch(Kind::Watch)});
  table.add({.name = "rwatch",
             .usage = "(as for watch)",
             .summary = "Stop just before a read.",
             .examples = {"rwatch values[999]"},
             .operand = Operand::Expression,
             .run = watch(Kind::ReadWatch)});
  table.add({.name = "dprintf",
             .usage = "PLACE [item X[,Y[,Z]] | group X[,Y[,Z]]] [if EXPR], \"FORMAT\", EXPR...",
             .summary = "Print at a line without stopping.",
             .examples = {R"(dprintf 16, "l = %d\n", l)", R"(dprintf 16 group 0 if s == 1, "%f\n", part[l])"},
             .operand = Operand::Spot,
             .run = addPrint});
  table.add({.name = "catch launch",
             .usage = "[GLOB]",
             .summary = "Stop at the entry of every launch, or of those of matching kernels.",
             .examples = {"catch launch", "catch launch scan_*"},
             .operand = Operand::Spot,
             .run = catchLaunch});
}

}  // namespace

void addStopCommands(CommandTable& table) {
  table.beginGroup("Stopping");
  addBreakpointKinds(table);
  table.add({.name = "condition",
             .usage = "NUMBER [EXPR]",
             .summary = "Set or remove a breakpoint's condition.",
             .examples = {"condition 1 l == 3"},
             .operand = Operand::Expression,
             .run = [](Session& session, Arguments& arguments, Console&) {
               const unsigned number = readNumber(arguments);
               session.setCondition(number, arguments.empty() ? "" : arguments.expression());
             }});
  table.add({.name = "delete",
             .aliases = {"d"},
             .usage = "[NUMBER...]",
             .summary = "Delete these breakpoints, or all.",
             .examples = {"delete 1 3"},
             .run = forEachNamed([](Session& session, unsigned number) { session.deleteBreakpoint(number); })});
  table.add({.name = "enable",
             .usage = "[NUMBER...]",
             .summary = "Enable these breakpoints, or all.",
             .examples = {"enable 2"},
             .run = forEachNamed([](Session& session, unsigned number) { session.enableBreakpoint(number, true); })});
  table.add({.name = "disable",
             .aliases = {"dis"},
             .usage = "[NUMBER...]",
             .summary = "Disable these breakpoints, or all.",
             .examples = {"disable 2"},
             .run = forEachNamed([](Session& session, unsigned number) { session.enableBreakpoint(number, false); })});
  table.add({.name = "info breakpoints",
             .aliases = {"info watchpoints"},
             .summary = "List the breakpoints and how often they were hit.",
             .needsStop = false,
             .run = list});
}

}  // namespace clscope::debugger
