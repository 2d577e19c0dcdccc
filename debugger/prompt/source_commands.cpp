#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "compiler/debug/tokens.h"
#include "debugger/prompt/command_table.h"
#include "debugger/prompt/console.h"
#include "runtime/findings/source_candidates.h"
#include "support/paths.h"

namespace clscope::debugger {
namespace {

constexpr unsigned kListedLines = 10;

std::string formatFrame(Session& session, const Frame& frame, size_t index) {
  if (frame.isHost) {
    return fmt::format("#{:<2} {} {} (host)", index, frame.function,
                       frame.location.line != 0 ? "at " + formatPlace(frame.location) : "in " + frame.location.file);
  }
  std::vector<std::string> arguments;
  for (const auto& [name, value] : session.variables(Session::Variables::Arguments, index)) {
    const SourceType::Kind kind = value.type->kind;
    const bool isShort =
        value.type->members.empty() && kind != SourceType::Kind::Image && kind != SourceType::Kind::Sampler;
    arguments.push_back(name + "=" +
                        (isShort ? session.format(value, kind == SourceType::Kind::Pointer ? 'x' : 0) : "..."));
  }
  return fmt::format("#{:<2} {} ({}) at {}", index, frame.function, fmt::join(arguments, ", "),
                     formatPlace(frame.location));
}

void backtrace(Session& session, Arguments& /*arguments*/, Console& console) {
  const std::vector<Frame> frames = session.frames();
  for (size_t i = 0; i < frames.size(); ++i) console.line(formatFrame(session, frames[i], i));
}

size_t selectedFrame(const Session& session, const Console& console) {
  return console.hostFrame.value_or(session.selectedFrame());
}

/// The kernel's files come from its source map, which also knows texts that are in no file.
std::vector<std::string> linesOf(const Session& session, const std::string& file) {
  const std::vector<std::string>& known = session.fileLines(file);
  return known.empty() ? runtime::readSourceLines(file) : known;
}

void selectFrame(Session& session, Console& console, size_t index) {
  std::vector<Frame> frames = session.frames();
  if (index >= frames.size())
    throw std::runtime_error(fmt::format("there is no frame {}; the outermost is {}", index, frames.size() - 1));
  Frame& frame = frames[index];
  console.listing.reset();
  console.hostFrame = frame.isHost ? std::optional(index) : std::nullopt;
  session.selectFrame(std::min<size_t>(index, std::ranges::count(frames, false, &Frame::isHost) - 1));
  if (frame.isHost) {
    const std::vector<std::string> lines = linesOf(session, frame.location.file);
    if (frame.location.line - 1 < lines.size()) frame.location.text = lines[frame.location.line - 1];
  }
  console.line(formatFrame(session, frame, index));
  console.showSource(frame.location);
}

void up(Session& session, Arguments& arguments, Console& console) {
  const size_t outermost = session.frames().size() - 1;
  const size_t from = selectedFrame(session, console);
  if (from == outermost) throw std::runtime_error("this is the outermost frame");
  selectFrame(session, console, from + std::min<size_t>(outermost - from, arguments.count()));
}

void down(Session& session, Arguments& arguments, Console& console) {
  const size_t from = selectedFrame(session, console);
  if (from == 0) throw std::runtime_error("this is the innermost frame");
  selectFrame(session, console, from - std::min<size_t>(from, arguments.count()));
}

Location listedPlace(Session& session, std::string_view text, const Location& here) {
  Arguments arguments(text);
  const SourceSpot spot = arguments.spot(here);
  arguments.expectEnd();
  const std::optional<Location> code = session.resolve(spot);
  if (spot.function.empty()) {
    return {.file = spot.file == here.file ? here.file
                    : code                 ? code->file
                                           : absolutePath(spot.file),
            .line = spot.line};
  }
  if (!code) throw std::runtime_error(fmt::format("this program has no function '{}'", spot.function));
  return *code;
}

void list(Session& session, Arguments& arguments, Console& console) {
  const Location here = session.frames()[selectedFrame(session, console)].location;
  const auto around = [](Location centre) {
    centre.line -= std::min(centre.line - 1, kListedLines / 2);
    return centre;
  };
  Location first = console.listing.value_or(around(here));
  std::optional<unsigned> last;
  if (!arguments.empty()) {
    const std::string text = arguments.expression();
    const std::vector<std::string_view> ends = compiler::splitOutsideBrackets(text, ",");
    if (text == "-") {
      first.line -= std::min(first.line - 1, (console.listing ? 2 : 1) * kListedLines);
    } else {
      first = listedPlace(session, ends.front(), here);
      if (ends.size() == 1) first = around(first);
      if (ends.size() > 1 && !ends[1].empty()) last = listedPlace(session, ends[1], first).line;
    }
  }
  const std::vector<std::string> lines = linesOf(session, first.file);
  if (first.line - 1 >= lines.size()) {
    throw std::runtime_error(fmt::format("{} has {} lines", displayPath(first.file), lines.size()));
  }
  const unsigned end = std::min<size_t>(last.value_or(first.line + kListedLines - 1), lines.size()) + 1;
  for (unsigned line = first.line; line < end; ++line) {
    console.showSourceLine(line, lines[line - 1], line == here.line && first.file == here.file);
  }
  console.listing = {.file = first.file, .line = end};
}

}  // namespace

void addSourceCommands(CommandTable& table) {
  table.beginGroup("Frames and source");
  table.add({.name = "backtrace",
             .aliases = {"bt", "where", "info stack"},
             .summary = "List the kernel's frames, then the host's that launched it.",
             .run = backtrace});
  table.add({.name = "up",
             .usage = "[COUNT]",
             .summary = "Select the caller's frame.",
             .examples = {"up"},
             .repeat = Command::Repeat::Whole,
             .run = up});
  table.add({.name = "down",
             .usage = "[COUNT]",
             .summary = "Select the called frame.",
             .examples = {"down"},
             .repeat = Command::Repeat::Whole,
             .run = down});
  table.add({.name = "frame",
             .aliases = {"f"},
             .usage = "[NUMBER]",
             .summary = "Select a frame, or show the selected one.",
             .examples = {"frame 1"},
             .run = [](Session& session, Arguments& arguments, Console& console) {
               selectFrame(session, console, arguments.empty() ? selectedFrame(session, console) : arguments.number());
             }});
  table.add({.name = "list",
             .aliases = {"l"},
             .usage = "[LINE | FILE:LINE | FUNCTION | FIRST,LAST | -]",
             .summary = "Show the source around here or there, or go on showing it.",
             .examples = {"list", "list blur", "list 10,30"},
             .operand = Command::Operand::Spot,
             .repeat = Command::Repeat::WithoutArguments,
             .run = list});
}

}  // namespace clscope::debugger
