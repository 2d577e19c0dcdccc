#include "runtime/findings/source_tokens.h"

#include <algorithm>
#include <functional>
#include <string_view>

namespace clscope::runtime {
namespace {

bool isOneOf(char letter, std::string_view letters) { return letters.find(letter) != std::string_view::npos; }

size_t runLength(std::string_view text) { return std::min(text.find_first_not_of(text.front()), text.size()); }

/// The length of the space, quote or escape that starts `text`; 0 if a token does.
size_t paddingLength(std::string_view text) {
  if (text.front() == '\\') {
    const size_t backslashes = runLength(text);
    return backslashes + (backslashes < text.size() && isOneOf(text[backslashes], "nrt") ? 1 : 0);
  }
  // Text outside ASCII may have been recoded on its way to the compiler.
  const auto byte = static_cast<unsigned char>(text.front());
  return byte <= ' ' || byte > '~' || isOneOf(text.front(), "\"'") ? 1 : 0;
}

size_t tokenLength(std::string_view text) {
  if (isWordCharacter(text.front())) return std::ranges::find_if_not(text, isWordCharacter) - text.begin();
  return isOneOf(text.front(), "{}%") ? runLength(text) : 1;
}

uint32_t hashOf(std::string_view token) {
  // pyopencl's scan adds this prefix to the names in its template.
  constexpr std::string_view kScanPrefix = "psc_";
  if (!isWordCharacter(token.front())) token = token.substr(0, 1);
  if (token.starts_with(kScanPrefix)) token.remove_prefix(kScanPrefix.size());
  return static_cast<uint32_t>(std::hash<std::string_view>()(token)) | 1U;
}

}  // namespace

void tokenize(std::span<const std::string> lines, uint16_t file, std::vector<SourceToken>& tokens) {
  bool followsQuote = false;
  for (size_t index = 0; index < lines.size(); ++index) {
    for (std::string_view rest = lines[index]; !rest.empty();) {
      if (const size_t padding = paddingLength(rest)) {
        followsQuote = followsQuote || isOneOf(rest.front(), "\"'");
        rest.remove_prefix(padding);
        continue;
      }
      const size_t length = tokenLength(rest);
      tokens.push_back({.hash = hashOf(rest.substr(0, length)),
                        .line = static_cast<uint32_t>(index + 1),
                        .column = static_cast<uint32_t>(lines[index].size() - rest.size() + 1),
                        .file = file,
                        .followsQuote = followsQuote,
                        .mayOpenPlaceholder = isOneOf(rest.front(), "{%$@")});
      followsQuote = false;
      rest.remove_prefix(length);
    }
  }
  tokens.push_back({.file = file, .followsQuote = followsQuote});
}

}  // namespace clscope::runtime
