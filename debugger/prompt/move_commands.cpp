#include "debugger/prompt/command_table.h"
#include "debugger/prompt/console.h"

namespace clscope::debugger {
namespace {

using Stride = Session::Stride;
using Repeat = Command::Repeat;

/// Moves up to COUNT times, for as long as each move ends for the `usual` reason.
auto repeatedly(Stop::Reason usual, std::optional<Stop> (*move)(Session&)) {
  return [=](Session& session, Arguments& arguments, Console& console) {
    const uint64_t count = arguments.count();
    std::optional<Stop> stop = move(session);
    // The command that a report suggests counts findings.
    const bool countsFindings = usual == Stop::Reason::Breakpoint && stop && stop->finding;
    const Stop::Reason counted = countsFindings ? Stop::Reason::Finding : usual;
    for (uint64_t done = 1; done < count && stop && stop->reason == counted; ++done) stop = move(session);
    console.show(stop);
  };
}

void addForwards(CommandTable& table) {
  table.add(
      {.name = "continue",
       .aliases = {"c", "run", "r"},
       .usage = "[COUNT]",
       .summary = "Run to the next breakpoint or finding.",
       .details = "It goes on from the last stop: looking at another work-item skips nothing. Ctrl-C interrupts it.",
       .examples = {"continue", "continue 10"},
       .repeat = Repeat::Whole,
       .run = repeatedly(Stop::Reason::Breakpoint, [](Session& session) { return session.resume(); })});
  table.add({.name = "step",
             .aliases = {"s"},
             .usage = "[COUNT]",
             .summary = "Run the work-item in focus to its next line, into calls.",
             .details = "At a barrier the rest of the group runs up to it, and the focus stays.",
             .examples = {"step", "step 3"},
             .repeat = Repeat::Whole,
             .run = repeatedly(Stop::Reason::Step, [](Session& session) { return session.step(Stride::Into); })});
  table.add({.name = "next",
             .aliases = {"n"},
             .usage = "[COUNT]",
             .summary = "The same, over calls.",
             .examples = {"next", "next 3"},
             .repeat = Repeat::Whole,
             .run = repeatedly(Stop::Reason::Step, [](Session& session) { return session.step(Stride::Over); })});
  table.add({.name = "finish",
             .summary = "Run until the selected frame returns, and show its result.",
             .repeat = Repeat::Whole,
             .run = repeatedly(Stop::Reason::Step, [](Session& session) { return session.stepOut(); })});
  table.add({.name = "until",
             .aliases = {"u", "advance"},
             .usage = "[LINE | FILE:LINE | FUNCTION]",
             .summary = "Run the work-item to a line, or out of a loop to a line below this one.",
             .examples = {"until", "until 21"},
             .operand = Command::Operand::Spot,
             .repeat = Repeat::WithoutArguments,
             .run = [](Session& session, Arguments& arguments, Console& console) {
               std::optional<SourceSpot> spot;
               if (!arguments.empty()) spot = arguments.spot(currentPlace(session));
               arguments.expectEnd();
               console.show(session.runUntil(spot));
             }});
}

void addBackwards(CommandTable& table) {
  table.add({.name = "reverse-step",
             .aliases = {"rs"},
             .usage = "[COUNT]",
             .summary = "Go back to the work-item's previous line, into calls.",
             .examples = {"reverse-step", "rs 3"},
             .repeat = Repeat::Whole,
             .run = repeatedly(Stop::Reason::Step,
                               [](Session& session) { return std::optional(session.stepBack(Stride::Into)); })});
  table.add({.name = "reverse-next",
             .aliases = {"rn"},
             .usage = "[COUNT]",
             .summary = "The same, over calls.",
             .examples = {"reverse-next", "rn 3"},
             .repeat = Repeat::Whole,
             .run = repeatedly(Stop::Reason::Step,
                               [](Session& session) { return std::optional(session.stepBack(Stride::Over)); })});
  table.add({.name = "reverse-continue",
             .aliases = {"rc"},
             .usage = "[COUNT]",
             .summary = "Go back to the previous breakpoint or watchpoint, or to the start of the launch.",
             .examples = {"reverse-continue"},
             .repeat = Repeat::Whole,
             .run = repeatedly(Stop::Reason::Breakpoint,
                               [](Session& session) { return std::optional(session.resumeBack()); })});
}

}  // namespace

void addMoveCommands(CommandTable& table) {
  table.beginGroup("Moving");
  addForwards(table);
  addBackwards(table);
  table.add({.name = "detach",
             .summary = "Let the program run to its end without stops.",
             .run = [](Session& session, Arguments&, Console&) { session.detach(); }});
  table.add({.name = "quit",
             .aliases = {"q", "exit"},
             .summary = "End the program now.",
             .run = [](Session& session, Arguments&, Console&) { session.quit(); }});
}

}  // namespace clscope::debugger
