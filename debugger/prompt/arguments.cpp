#include "debugger/prompt/arguments.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "compiler/debug/tokens.h"
#include "support/parse_number.h"
#include "support/text.h"

namespace clscope::debugger {
namespace {

constexpr std::string_view kBlanks = " \t";

bool isNumber(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// FILE:LINE, from a finding's FILE:LINE:COLUMN: or a part of it.
std::string_view withoutColumn(std::string_view place) {
  const std::vector<std::string_view> parts = split(place, ':');
  const auto line = std::find_if(parts.begin() + 1, parts.end(), isNumber);
  const bool endsInNumbers = std::all_of(line, parts.end(), [](auto part) { return part.empty() || isNumber(part); });
  return line != parts.end() && endsInNumbers ? std::string_view(place.begin(), line->end()) : place;
}

uint64_t checkedNumber(std::string_view text) {
  if (const auto number = parseNumber<uint64_t>(text)) return *number;
  throw std::runtime_error(text.empty() ? "expected a number" : fmt::format("expected a number, not '{}'", text));
}

unsigned checkedLine(uint64_t line) {
  if (line == 0 || line > std::numeric_limits<int32_t>::max()) throw std::runtime_error("there is no such line");
  return static_cast<unsigned>(line);
}

}  // namespace

Arguments::Arguments(std::string_view text) : rest_(trim(text)) {}

void Arguments::expectEnd() const {
  if (!empty()) throw std::runtime_error(fmt::format("unexpected '{}'", rest_));
}

std::string_view Arguments::take(size_t length) {
  const std::string_view taken = rest_.substr(0, length);
  rest_ = trim(rest_.substr(taken.size()));
  return taken;
}

std::string_view Arguments::word() { return take(rest_.find_first_of(kBlanks)); }

bool Arguments::accept(std::string_view keyword) {
  const std::vector<compiler::Token> tokens = compiler::tokenise(rest_);
  if (tokens.empty() || tokens.front().text != keyword) return false;
  take(keyword.size());
  return true;
}

uint64_t Arguments::number() { return checkedNumber(take(rest_.find_first_of(" \t,)"))); }

uint64_t Arguments::count() {
  const uint64_t value = empty() ? 1 : number();
  expectEnd();
  if (value == 0) throw std::runtime_error("the count must be at least 1");
  return value;
}

runtime::Size3 Arguments::id() {
  const bool hasParentheses = accept("(");
  runtime::Size3 id{number(), 0, 0};
  for (size_t d = 1; d < id.size() && accept(","); ++d) id[d] = number();
  if (hasParentheses && !accept(")")) throw std::runtime_error("expected ')'");
  return id;
}

std::string_view Arguments::format() { return rest_.starts_with('/') ? word().substr(1) : ""; }

SourceSpot Arguments::spot(const runtime::Location& here) {
  Arguments ahead = *this;
  const std::string_view first = ahead.word();
  const bool startsId = !ahead.empty() && (ahead.rest_.front() == '(' || isNumber(ahead.rest_.substr(0, 1)));
  if (empty() || first == "if" || ((first == "item" || first == "group" || first == "thread") && startsId)) {
    return {here.file, here.line};
  }
  if (rest_.front() == '"' || rest_.front() == '\'') {
    const std::string_view file = take(std::min(rest_.find(rest_.front(), 1), rest_.size() - 1) + 1);
    if (!accept(":")) throw std::runtime_error("expected ':' and a line after the file's name");
    return {std::string(file.substr(1, file.size() - 2)), checkedLine(number())};
  }
  const std::string_view text = withoutColumn(word());
  if (isNumber(text)) return {here.file, checkedLine(checkedNumber(text))};
  if (text.front() == '+') return {here.file, checkedLine(here.line + checkedNumber(text.substr(1)))};
  if (text.front() == '-') return {here.file, checkedLine(here.line - checkedNumber(text.substr(1)))};
  const size_t colon = text.rfind(':');
  const std::string_view last = text.substr(colon + 1);
  if (isNumber(last)) return {std::string(text.substr(0, colon)), checkedLine(checkedNumber(last))};
  const std::vector<compiler::Token> tokens = compiler::tokenise(last);
  if (tokens.size() != 1 || tokens.front().kind != compiler::Token::Kind::Word) {
    throw std::runtime_error(fmt::format("expected LINE, FILE:LINE or FUNCTION, not '{}'", text));
  }
  return {.function = std::string(last)};
}

std::string Arguments::expression() {
  if (empty()) throw std::runtime_error("expected an expression");
  return std::string(take(rest_.size()));
}

std::string Arguments::expressionBeforeQualifiers() {
  const std::vector<compiler::Token> tokens = compiler::tokenise(rest_);
  for (size_t i = 1; i < tokens.size(); ++i) {
    // A variable may be called `group` too, but then an operator comes before it.
    const compiler::Token& before = tokens[i - 1];
    const bool followsOperand =
        before.kind != compiler::Token::Kind::Punctuation || before.text == "]" || before.text == ")";
    const std::string_view word = tokens[i].text;
    if (followsOperand && (word == "if" || word == "item" || word == "thread" || word == "group")) {
      return std::string(trim(take(word.data() - rest_.data())));
    }
  }
  return expression();
}

void Arguments::qualifiers(Breakpoint& breakpoint) {
  if (accept("item") || accept("thread")) {
    breakpoint.filter = {Filter::Kind::Item, id()};
  } else if (accept("group")) {
    breakpoint.filter = {Filter::Kind::Group, id()};
  }
  if (accept("if")) breakpoint.condition = expression();
  expectEnd();
}

Arguments Arguments::beforeFormatString() {
  // The place may hold quotes too, around a file's name.
  for (size_t quote = 0; (quote = rest_.find('"', quote + 1)) != std::string_view::npos;) {
    const std::string_view before = trim(rest_.substr(0, quote));
    if (!before.ends_with(',')) continue;
    take(quote);
    return Arguments(before.substr(0, before.size() - 1));
  }
  throw std::runtime_error("expected a comma and a format string after the place");
}

}  // namespace clscope::debugger
