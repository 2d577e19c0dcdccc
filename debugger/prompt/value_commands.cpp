#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include "debugger/prompt/command_table.h"
#include "debugger/prompt/console.h"
#include "runtime/findings/text_form.h"
#include "support/text.h"

namespace clscope::debugger {
namespace {

using Kind = SourceType::Kind;
using Operand = Command::Operand;

void print(Session& session, Arguments& arguments, Console& console) {
  const char letter = checkedFormatLetter(arguments.format());
  const Session::Result result = session.evaluate(arguments.expression());
  console.write(printableLines(result.printed));
  console.line(console.numbered(result.value, letter));
  if (result.hadEffects) console.line("What the expression wrote was taken back; 'set var' keeps it.");
}

void display(Session& /*session*/, Arguments& arguments, Console& console) {
  const char letter = checkedFormatLetter(arguments.format());
  if (arguments.empty()) return console.showDisplays();
  console.addDisplay(letter, arguments.expression());
}

void undisplay(Session& /*session*/, Arguments& arguments, Console& console) {
  if (arguments.empty()) console.displays().clear();
  while (!arguments.empty()) {
    const uint64_t number = arguments.number();
    if (std::erase_if(console.displays(), [&](const Console::Display& each) { return each.number == number; }) == 0) {
      throw std::runtime_error(fmt::format("there is no display number {}", number));
    }
  }
}

struct Examination {
  uint64_t count = 1;
  char letter = 0;
  uint64_t unit = 0;
};

Examination parseExamination(std::string_view format) {
  constexpr uint64_t kMaxCount = 65536;
  constexpr std::string_view kUnits = "bhwg";
  Examination result;
  const auto [end, error] = std::from_chars(format.data(), format.data() + format.size(), result.count);
  if (error == std::errc::result_out_of_range || result.count == 0 || result.count > kMaxCount) {
    throw std::runtime_error(fmt::format("the count must be between 1 and {}", kMaxCount));
  }
  for (const char letter : format.substr(end - format.data())) {
    if (const size_t unit = kUnits.find(letter); unit != std::string_view::npos) {
      result.unit = uint64_t{1} << unit;
    } else {
      result.letter = checkedFormatLetter({&letter, 1});
    }
  }
  return result;
}

/// Without a unit, the type that the address points to decides, as far as it fits the format.
std::shared_ptr<const SourceType> examinedType(const Value& address, const Examination& how) {
  const SourceType* target = address.type->element;
  while (target != nullptr && (target->kind == Kind::Array || (how.letter != 0 && target->kind == Kind::Vector))) {
    target = target->element;
  }
  if (target != nullptr && target->size != 0 && how.unit == 0 && how.letter == 0) return {address.type, target};
  const bool isText = how.letter == 'c' || how.letter == 's';
  const bool isScalar =
      target != nullptr && target->size != 0 && target->size <= sizeof(uint64_t) && target->members.empty();
  const uint64_t size = how.unit != 0 ? how.unit : isText ? 1 : isScalar ? target->size : sizeof(uint32_t);
  return std::make_shared<SourceType>(
      SourceType{.kind = how.letter == 'f' && size > 1 ? Kind::Float : Kind::Signed, .size = size});
}

void examine(Session& session, Arguments& arguments, Console& console) {
  const Examination how = parseExamination(arguments.format());
  const Value address = session.evaluate(arguments.expression()).value;
  const auto [start, values] = session.read(address, examinedType(address, how), how.count);
  if (how.letter == 's') return console.line(fmt::format("{:#x}:\t{}", start, session.format(values, 's')));
  const uint64_t size = values.type->element->size;
  const uint64_t perLine = std::clamp<uint64_t>(16 / size, 1, 8);
  for (uint64_t first = 0; first < how.count; first += perLine) {
    std::string text = fmt::format("{:#x}:", start + (first * size));
    for (uint64_t i = first; i < std::min(how.count, first + perLine); ++i) {
      const Value element = values.element(i);
      text += '\t';
      text += element.isUnwritten() ? "<unwritten>" : session.format(element, how.letter == 'x' ? 'z' : how.letter);
    }
    console.line(text);
  }
}

auto listVariables(Session::Variables which) {
  return [=](Session& session, Arguments&, Console& console) {
    if (console.hostFrame)
      return console.line("The variables of the host's frames cannot be shown; 'down' leads to the kernel's.");
    const std::vector<NamedValue> variables = session.variables(which, session.selectedFrame());
    if (variables.empty()) console.line(which == Session::Variables::Locals ? "No locals." : "No arguments.");
    for (const NamedValue& variable : variables)
      console.line(variable.name + " = " + session.formatWithRemark(variable.value));
  };
}

void who(Session& session, Arguments& arguments, Console& console) {
  const std::string expression = arguments.expression();
  const Past past = session.lastWrite(expression);
  if (past.writes.empty()) {
    return console.line(past.forgotten
                            ? fmt::format("{} was last written too long ago to tell; set a watchpoint on it and "
                                          "use reverse-continue.",
                                          expression)
                            : fmt::format("{} has not been written in this launch so far.", expression));
  }
  const auto& [where, value, byUser] = past.writes.back();
  console.line(fmt::format("{} = {} was written by {}work-item {} in {} at {}", expression, session.format(value),
                           byUser ? "'set var' on " : "", runtime::formatId(where.workItem.global), where.function,
                           formatPlace(where.location)));
  console.showSource(where.location);
}

void history(Session& session, Arguments& arguments, Console& console) {
  const std::string expression = arguments.expression();
  const Past past = session.history(expression);
  const runtime::Size3 focus = session.whereabouts().workItem.global;
  if (past.writes.empty()) console.line(fmt::format("This group has not written {} so far.", expression));
  if (past.omitted != 0) console.line(fmt::format("... {} earlier values", past.omitted));
  for (const auto& [where, value, byUser] : past.writes) {
    const runtime::Size3& writer = where.workItem.global;
    console.line(fmt::format("{}: {} = {}{}{}", formatPlace(where.location), expression, session.format(value),
                             writer != focus ? " by work-item " + runtime::formatId(writer) : "",
                             byUser ? " (set var)" : ""));
  }
}

void addLooking(CommandTable& table) {
  table.add({.name = "print",
             .aliases = {"p", "call"},
             .usage = "[/FMT] EXPR",
             .summary = "Evaluate an OpenCL C expression in the work-item in focus.",
             .details =
                 "Macros, swizzles, casts, built-ins and your functions work. LVALUE@N is N elements from there.\n"
                 "FMT is x, z, o or t for the bits, d or u for a signed or unsigned number, f, c, or s for text.",
             .examples = {"print part[l + s]", "print/x mask", "print values[0]@8", "print length(v.xy)"},
             .operand = Operand::Expression,
             .run = print});
  table.add({.name = "display",
             .usage = "[/FMT] [EXPR]",
             .summary = "Print an expression at every stop.",
             .examples = {"display part[l]"},
             .operand = Operand::Expression,
             .run = display});
  table.add({.name = "undisplay",
             .usage = "[NUMBER...]",
             .summary = "Remove these displays, or all.",
             .examples = {"undisplay 1"},
             .run = undisplay});
  table.add({.name = "x",
             .usage = "[/COUNT FMT UNIT] ADDRESS",
             .summary = "Show memory.",
             .details =
                 "FMT is as for print. UNIT is b, h, w or g for 1, 2, 4 or 8 bytes; the pointer's type is the default.",
             .examples = {"x/8f values", "x/16xb &point"},
             .operand = Operand::Expression,
             .run = examine});
  table.add({.name = "ptype",
             .aliases = {"whatis"},
             .usage = "EXPR | TYPE",
             .summary = "Show a type and its members.",
             .examples = {"ptype bodies", "ptype struct Body"},
             .operand = Operand::Expression,
             .run = [](Session& session, Arguments& arguments, Console& console) {
               console.line("type = " + formatDefinition(*session.typeOf(arguments.expression())));
             }});
  table.add({.name = "info locals",
             .summary = "Print the selected frame's variables.",
             .run = listVariables(Session::Variables::Locals)});
  table.add(
      {.name = "info args", .summary = "Print its arguments.", .run = listVariables(Session::Variables::Arguments)});
}

}  // namespace

char checkedFormatLetter(std::string_view format) {
  if (format.empty()) return 0;
  if (format.size() == 1 && kFormatLetters.find(format) != std::string_view::npos) return format.front();
  throw std::runtime_error(fmt::format("unknown format '/{}'; use one of {}", format, fmt::join(kFormatLetters, ", ")));
}

void addValueCommands(CommandTable& table) {
  table.beginGroup("Values");
  addLooking(table);
  table.add({.name = "who",
             .usage = "LVALUE",
             .summary = "Show the work-item and the line that last wrote it.",
             .examples = {"who part[3]", "who out[1000]"},
             .operand = Operand::Expression,
             .run = who});
  table.add({.name = "history",
             .usage = "LVALUE",
             .summary = "List each value that it has had, with the line.",
             .details = "For local and global memory, these are the writes of the whole group.",
             .examples = {"history sum"},
             .operand = Operand::Expression,
             .run = history});
  table.add({.name = "set",
             .usage = "var LVALUE = EXPR",
             .summary = "Change private, local or global memory.",
             .details = "The change becomes part of the run: it happens again when the work-item passes here again.",
             .examples = {"set var n = 3", "set var out[5] = 1.5f"},
             .operand = Operand::Expression,
             .run = [](Session& session, Arguments& arguments, Console&) {
               if (!arguments.accept("var")) arguments.accept("variable");
               session.assign(arguments.expression());
             }});
}

}  // namespace clscope::debugger
