#pragma once

#include <string_view>
#include <vector>

namespace clscope::compiler {

/// Enough of OpenCL C's lexical structure to find statements and brackets, and to colour a line.
struct Token {
  enum class Kind { Word, Number, Literal, Comment, Directive, Punctuation };

  Kind kind;
  std::string_view text;  ///< Inside the text that was split. Punctuation is one character.

  bool isCode() const { return kind != Kind::Comment && kind != Kind::Directive; }
};

std::vector<Token> tokenise(std::string_view text);

/// Splits at each `separator` that is outside brackets, literals and comments. The pieces are trimmed.
std::vector<std::string_view> splitOutsideBrackets(std::string_view text, std::string_view separator);

}  // namespace clscope::compiler
