#include "debugger/prompt/highlight.h"

#include <optional>

#include "compiler/debug/tokens.h"
#include "support/text.h"

namespace clscope::debugger {
namespace {

using compiler::Token;

constexpr std::string_view kKeywords =
    " break case const constant continue default do else enum for generic global goto if inline kernel local private"
    " read_only read_write restrict return sizeof static struct switch typedef union volatile while write_only ";
constexpr std::string_view kScalarTypes =
    " bool char double float half int long short signed uchar uint ulong unsigned ushort void ";

bool isIn(std::string_view words, std::string_view word) {
  return words.find(" " + std::string(word) + " ") != std::string_view::npos;
}

std::optional<Style> styleOf(const Token& token) {
  switch (token.kind) {
    case Token::Kind::Comment: return Style::Dim;
    case Token::Kind::Directive: return Style::Magenta;
    case Token::Kind::Literal:
    case Token::Kind::Number: return Style::Yellow;
    case Token::Kind::Punctuation: return std::nullopt;
    case Token::Kind::Word: break;
  }
  const std::string_view word = token.text;
  if (isIn(kKeywords, word.starts_with("__") ? word.substr(2) : word)) return Style::Blue;
  const bool isType =
      word.ends_with("_t") || isIn(kScalarTypes, word.substr(0, word.find_last_not_of("0123456789") + 1));
  return isType ? std::optional(Style::Cyan) : std::nullopt;
}

}  // namespace

std::string highlight(std::string_view line, const Painter& paint) {
  std::string result;
  const char* done = line.data();
  for (const Token& token : compiler::tokenise(line)) {
    if (const std::optional<Style> style = styleOf(token)) {
      result += printable({done, token.text.begin()}) + paint(*style, printable(token.text));
      done = token.text.data() + token.text.size();
    }
  }
  return result + printable({done, line.data() + line.size()});
}

}  // namespace clscope::debugger
