#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace clscope::runtime {

/// A word or a punctuation mark. What a host language adds to a string (quotes, escapes, indentation, doubled braces)
/// yields no token, so a kernel has the same tokens inside a literal as in the text that Clang saw.
struct SourceToken {
  uint32_t hash = 0;  ///< 0 only for a separator, which matches nothing.
  uint32_t line = 0;
  uint32_t column = 0;
  uint16_t file = 0;
  bool followsQuote = false;
  bool mayOpenPlaceholder = false;
};

/// Appends the tokens of a file's lines, then a separator.
void tokenize(std::span<const std::string> lines, uint16_t file, std::vector<SourceToken>& tokens);

inline bool isWordCharacter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9') ||
         letter == '_';
}

/// Whether the byte goes on with a UTF-8 character, rather than starting one.
inline bool isContinuation(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80; }

}  // namespace clscope::runtime
