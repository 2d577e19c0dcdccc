#include "debugger/prompt/console.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/debug/tokens.h"
#include "debugger/prompt/command_table.h"
#include "debugger/prompt/highlight.h"
#include "debugger/timeline/interrupt.h"
#include "runtime/findings/text_form.h"
#include "runtime/launch/kernel_code.h"
#include "support/paths.h"
#include "support/text.h"

namespace clscope::debugger {

using runtime::formatId;

Location currentPlace(Session& session) {
  const std::vector<Frame> frames = session.frames();
  const auto selected = frames.begin() + static_cast<ptrdiff_t>(session.selectedFrame());
  const auto users = std::find_if(selected, frames.end(),
                                  [](const Frame& frame) { return !runtime::isPyopenclFile(frame.location.file); });
  return (users != frames.end() ? users : selected)->location;
}

std::string formatPlace(const Location& location) {
  return fmt::format("{}:{}", displayPath(location.file), location.line);
}

void Console::execute(std::string_view line) {
  const std::string whole(trim(line).empty() ? repeated_ : trim(line));
  repeated_.clear();
  if (whole.empty() || whole.starts_with('#')) return;
  clearInterrupt();
  try {
    std::string_view rest = whole;
    const Command& command = CommandTable::standard().find(rest);
    const std::string text =
        command.operand == Command::Operand::Expression ? withNumberedValues(rest) : std::string(rest);
    Arguments arguments(text);
    command.run(session_, arguments, *this);
    if (command.repeat != Command::Repeat::No)
      repeated_ = command.repeat == Command::Repeat::Whole ? whole : command.name;
  } catch (const std::exception& error) {
    write(fmt::format("{} {}\n", terminal_.paint(Style::Red, "Error:"), printable(error.what())));
  }
}

std::vector<std::string> Console::complete(std::string_view text) {
  const CommandTable& table = CommandTable::standard();
  // Only the words before the one being typed decide what it can be.
  std::string_view rest = text.substr(0, text.find_last_of(' ') + 1);
  try {
    const Command::Operand operand = table.find(rest).operand;
    if (operand == Command::Operand::Command) return table.nextWords(text.substr(text.find(' ') + 1));
    if (operand == Command::Operand::Nothing) return {};
    std::vector<std::string> words = session_.functionNames();
    if (operand == Command::Operand::Spot && trim(rest).empty()) return words;
    for (const auto which : {Session::Variables::Arguments, Session::Variables::Locals}) {
      for (const NamedValue& variable : session_.variables(which, session_.selectedFrame())) {
        words.push_back(variable.name);
        for (const SourceType::Member& member : variable.value.type->members)
          words.push_back(variable.name + "." + member.name);
      }
    }
    return words;
  } catch (const std::exception&) {
    return table.nextWords(text);
  }
}

void Console::line(std::string_view text) const { write(printableLines(text) + "\n"); }

void Console::show(const std::optional<Stop>& stop) {
  if (!stop) return;
  listing.reset();
  hostFrame.reset();
  if (stop->finding) showFinding(*stop->finding);
  showHeadline(*stop);
  if (!stop->remark.empty()) line(stop->remark);
  showSource(stop->where.location);
  if (const std::optional<WatchedAccess>& access = stop->access) {
    const std::string value = session_.formatWithRemark(access->value);
    line(access->old ? fmt::format("{}: old value = {}, new value = {}", access->name,
                                   session_.formatWithRemark(*access->old), value)
                     : fmt::format("{}: value = {}", access->name, value));
  }
  if (stop->returned) line("Value returned is " + numbered(*stop->returned));
  showDisplays();
}

void Console::showHeadline(const Stop& stop) const {
  std::string reason;
  if (stop.reason == Stop::Reason::Launch) {
    const runtime::Launch& launch = session_.launch();
    const auto sizes = [&](const runtime::Size3& size) {
      return fmt::format("{}", fmt::join(size.begin(), size.begin() + launch.range.dimensions, " x "));
    };
    line(fmt::format("Launch {} of kernel '{}': global size {}, local size {}", launch.number, launch.code->info().name,
                     sizes(launch.range.global), sizes(launch.range.local)));
    reason = "Entry, ";
  }
  if (stop.breakpoint) reason = stop.breakpoint->title() + ", ";
  if (stop.reason == Stop::Reason::Finding) reason = "Finding, ";
  if (stop.reason == Stop::Reason::Interrupt) reason = "Interrupted, ";
  if (stop.reason == Stop::Reason::StartOfHistory) line("No more history.");
  const auto& [workItem, function, location] = stop.where;
  write(terminal_.paint(Style::Bold, reason) +
        printable(fmt::format("{} at {}, work-item {}", function, formatPlace(location), formatId(workItem.global))) +
        "\n");
}

void Console::showFinding(const runtime::Finding& finding) const {
  write(fmt::format("{} {}\n", terminal_.paint(Style::Red, fmt::format("{}:", titleOf(finding))),
                    printable(finding.message)));
  for (const runtime::RelatedPlace& related : finding.related) {
    line(fmt::format("  {}: {}{}", formatPlace(related.location), related.message,
                     related.workItem ? " by work-item " + formatId(related.workItem->global) : ""));
  }
  if (finding.kind == FindingKind::DataRace) line("  'other' goes to the other access");
  if (finding.kind == FindingKind::BarrierDivergence) line("  'info items' shows who waits where");
}

std::string Console::numbered(const Value& value, char letter) {
  const std::string text = session_.formatWithRemark(value, letter);
  values_.push_back(value);
  return fmt::format("${} = {}", values_.size(), text);
}

const Value* Console::numberedValue(std::string_view text) const {
  if (!text.starts_with('$') || text.find_first_not_of("0123456789", 1) != std::string_view::npos) return nullptr;
  const uint64_t number = text == "$" ? values_.size() : Arguments(text.substr(1)).number();
  if (number - 1 >= values_.size()) throw std::runtime_error(fmt::format("there is no value {}", text));
  return &values_[number - 1];
}

std::string Console::withNumberedValues(std::string_view text) const {
  const std::vector<compiler::Token> tokens = compiler::tokenise(text);
  std::string result(text);
  for (const compiler::Token& token : tokens) {
    if (const Value* value = numberedValue(token.text)) {
      const size_t fromEnd = text.end() - token.text.begin();
      result.replace(result.size() - fromEnd, token.text.size(), formatLiteral(*value));
    }
  }
  return result;
}

void Console::showSource(const Location& location) const {
  if (!location.text.empty()) showSourceLine(location.line, location.text, false);
  if (!location.expanded.empty())
    write(fmt::format("    => {}\n", highlight(trim(location.expanded), terminal_.paint)));
}

void Console::showSourceLine(unsigned number, std::string_view text, bool isCurrent) const {
  const Painter& paint = terminal_.paint;
  write(fmt::format("{}{} {}\n", isCurrent ? paint(Style::Green, ">") : " ",
                    paint(Style::Dim, fmt::format("{:>4} |", number)), highlight(text, paint)));
}

void Console::addDisplay(char letter, std::string expression) {
  session_.typeOf(expression);
  showDisplay(displays_.emplace_back(Display{++displayCount_, letter, std::move(expression)}));
}

void Console::showDisplays() {
  for (const Display& display : displays_) showDisplay(display);
}

void Console::showDisplay(const Display& display) {
  std::string value;
  try {
    session_.typeOf(display.expression);
  } catch (const std::runtime_error&) {
    return;  // Its variables are not in scope here.
  }
  try {
    value = session_.formatWithRemark(session_.evaluate(display.expression).value, display.letter);
  } catch (const std::runtime_error& error) {
    value = fmt::format("<{}>", error.what());
  }
  line(fmt::format("{}: {}{} = {}", display.number, display.letter != 0 ? fmt::format("/{} ", display.letter) : "",
                   display.expression, value));
}

}  // namespace clscope::debugger
