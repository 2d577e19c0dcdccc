#include "compiler/debug/tokens.h"

#include <algorithm>
#include <cctype>

#include "support/text.h"

namespace clscope::compiler {
namespace {

using Kind = Token::Kind;

bool isDigit(char c) { return c >= '0' && c <= '9'; }

bool isWordCharacter(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return byte >= 0x80 || std::isalnum(byte) != 0 || c == '_' || c == '$';
}

/// The position of the first of `ends` that no backslash escapes.
size_t findUnescaped(std::string_view text, std::string_view ends) {
  for (size_t i = 1; i < text.size(); ++i) {
    if (text[i] == '\\') {
      i += text.substr(i + 1).starts_with("\r\n") ? 2 : 1;
    } else if (ends.find(text[i]) != std::string_view::npos) {
      return i;
    }
  }
  return text.size();
}

Token firstToken(std::string_view text) {
  const auto span = [&](auto belongs) {
    return text.substr(0, std::ranges::find_if_not(text, belongs) - text.begin());
  };
  if (text.starts_with("//")) return {Kind::Comment, text.substr(0, findUnescaped(text, "\r\n"))};
  if (text.starts_with("/*")) return {Kind::Comment, text.substr(0, std::min(text.find("*/", 2), text.size()) + 2)};
  if (text.front() == '#') return {Kind::Directive, text.substr(0, findUnescaped(text, "\r\n"))};
  if (text.front() == '"') return {Kind::Literal, text.substr(0, findUnescaped(text, "\"\r\n") + 1)};
  if (text.front() == '\'') return {Kind::Literal, text.substr(0, findUnescaped(text, "'\r\n") + 1)};
  if (isDigit(text.front())) return {Kind::Number, span([](char c) { return isWordCharacter(c) || c == '.'; })};
  if (isWordCharacter(text.front())) return {Kind::Word, span(isWordCharacter)};
  return {Kind::Punctuation, text.substr(0, 1)};
}

}  // namespace

std::vector<Token> tokenise(std::string_view text) {
  std::vector<Token> tokens;
  for (;;) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n\f\v\\"), text.size()));
    if (text.empty()) return tokens;
    text.remove_prefix(tokens.emplace_back(firstToken(text)).text.size());
  }
}

std::vector<std::string_view> splitOutsideBrackets(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> pieces;
  const char* start = text.data();
  int depth = 0;
  for (const Token& token : tokenise(text)) {
    if (token.text == "(" || token.text == "[" || token.text == "{") ++depth;
    if (token.text == ")" || token.text == "]" || token.text == "}") --depth;
    if (depth == 0 && token.text == separator) {
      pieces.push_back(trim({start, token.text.begin()}));
      start = token.text.data() + token.text.size();
    }
  }
  pieces.push_back(trim({start, text.data() + text.size()}));
  return pieces;
}

}  // namespace clscope::compiler
