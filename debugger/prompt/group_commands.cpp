#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "debugger/prompt/command_table.h"
#include "debugger/prompt/console.h"
#include "debugger/prompt/grid_text.h"
#include "runtime/findings/text_form.h"

namespace clscope::debugger {
namespace {

using runtime::formatId;

std::string formatState(const ItemState& state) {
  constexpr std::array kPhrases{"not started", "running at", "waiting at the barrier at",
                                "free to leave the barrier at", "finished"};
  std::string text = kPhrases.at(static_cast<size_t>(state.kind));
  for (size_t i = 0; i < state.path.size(); ++i) text += (i == 0 ? " " : ", called from ") + formatPlace(state.path[i]);
  return text;
}

std::string formatRuns(const std::vector<ItemState>& items, const std::vector<size_t>& members) {
  constexpr size_t kMaxRuns = 4;
  std::vector<std::string> runs;
  for (size_t first = 0, last = 0; first < members.size() && runs.size() <= kMaxRuns; first = ++last) {
    while (last + 1 < members.size() && members[last + 1] == members[last] + 1) ++last;
    const std::string end = last == first ? "" : " to " + formatId(items[members[last]].workItem.global);
    runs.push_back(runs.size() == kMaxRuns ? "..." : formatId(items[members[first]].workItem.global) + end);
  }
  return fmt::format("{}", fmt::join(runs, ", "));
}

void listItems(Session& session, Arguments& /*arguments*/, Console& console) {
  const std::vector<ItemState> items = session.items();
  const WorkItem focus = session.whereabouts().workItem;
  std::vector<std::pair<std::string, std::vector<size_t>>> states;
  for (size_t i = 0; i < items.size(); ++i) {
    const std::string state = formatState(items[i]);
    const auto known = std::ranges::find(states, state, [](const auto& each) { return each.first; });
    (known != states.end() ? *known : states.emplace_back(state, std::vector<size_t>())).second.push_back(i);
  }
  console.line(
      fmt::format("Group {} has {} work-item{}:", formatId(focus.group), items.size(), items.size() == 1 ? "" : "s"));
  for (const auto& [state, members] : states) {
    const bool hasFocus =
        std::ranges::any_of(members, [&](size_t i) { return items[i].workItem.global == focus.global; });
    console.line(
        fmt::format("{} {:>4} {}: {}", hasFocus ? '*' : ' ', members.size(), state, formatRuns(items, members)));
  }
}

GridStyle readStyle(Arguments& arguments) {
  GridStyle style;
  for (const char letter : arguments.format()) {
    if (letter == 'a') {
      style.folds = false;
    } else {
      style.letter = checkedFormatLetter({&letter, 1});
    }
  }
  return style;
}

void showLocalMemory(Session& session, Arguments& arguments, Console& console) {
  const GridStyle style = readStyle(arguments);
  const std::string_view name = arguments.word();
  arguments.expectEnd();
  std::vector<Grid> grids = session.localMemory();
  std::erase_if(grids, [&](const Grid& grid) { return !name.empty() && grid.name != name; });
  if (grids.empty() && !name.empty()) throw std::runtime_error(fmt::format("'{}' is not in local memory", name));
  if (grids.empty()) console.line("This kernel has no local memory.");
  for (const Grid& grid : grids) console.write(drawGrid(grid, style, console.terminal()));
}

void focus(Session& session, Arguments& arguments, Console& console) {
  if (arguments.empty()) {
    const WorkItem item = session.whereabouts().workItem;
    console.line(fmt::format("The focus is on work-item {}: local id {} in group {}.", formatId(item.global),
                             formatId(item.local), formatId(item.group)));
    return;
  }
  const runtime::Size3 id = arguments.id();
  arguments.expectEnd();
  console.show(session.focus(id));
}

}  // namespace

void addGroupCommands(CommandTable& table) {
  table.beginGroup("Work-items and the group");
  table.add({.name = "item",
             .aliases = {"thread", "t"},
             .usage = "[X[,Y[,Z]]]",
             .summary = "Focus on the work-item with this global id, on the same line.",
             .details = "Any work-item of the launch will do, also one that has finished or not started.",
             .examples = {"item 5", "item 100,20"},
             .run = focus});
  table.add({.name = "other",
             .summary = "At a data race, go to the other work-item's access, or back.",
             .repeat = Command::Repeat::Whole,
             .run = [](Session& session, Arguments&, Console& console) { console.show(session.otherSide()); }});
  table.add({.name = "info items",
             .aliases = {"info threads"},
             .summary = "Show which work-items of the group are at which line or barrier.",
             .run = listItems});
  table.add({.name = "across",
             .usage = "[/FMT] EXPR",
             .summary = "Draw the expression's value in each work-item of the group, when it is on this line.",
             .details = "FMT is as for print. /a shows a large grid whole.",
             .examples = {"across sum", "across/x mask", "across part[l] > 0"},
             .operand = Command::Operand::Expression,
             .run = [](Session& session, Arguments& arguments, Console& console) {
               const GridStyle style = readStyle(arguments);
               console.write(drawGrid(session.across(arguments.expression()), style, console.terminal()));
             }});
  table.add({.name = "local",
             .usage = "[/FMT] [NAME]",
             .summary = "Draw each local array, with unwritten and changed cells marked.",
             .details = "FMT is as for print. /a shows a large grid whole.",
             .examples = {"local", "local/a tile"},
             .operand = Command::Operand::Expression,
             .run = showLocalMemory});
}

}  // namespace clscope::debugger
