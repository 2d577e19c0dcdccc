#include "support/text.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>

#include "support/byte_order_mark.h"

namespace clscope {
namespace {

bool isPrintable(char32_t code) {
  const bool control = (code < 0x20 && code != '\t') || (code >= 0x7f && code < 0xa0);
  const bool surrogate = code >= 0xd800 && code < 0xe000;
  const bool reordersText = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return !control && !surrogate && !reordersText && code <= 0x10ffff;
}

/// The bytes of the printable UTF-8 character that starts `text`, or 0 if there is none.
size_t printableLength(std::string_view text) {
  constexpr std::array<char32_t, 5> kLeastCode{0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<size_t>(std::countl_one(lead));
  if (length == 0) return isPrintable(lead) ? 1 : 0;
  if (length == 1 || length >= kLeastCode.size() || length > text.size()) return 0;

  char32_t code = lead & (0x7fU >> length);
  for (const unsigned char byte : text.substr(1, length - 1)) {
    if (std::countl_one(byte) != 1) return 0;
    code = code << 6U | (byte & 0x3fU);
  }
  return code >= kLeastCode[length] && isPrintable(code) ? length : 0;
}

}  // namespace

std::string replaceAll(std::string_view text, char letter, std::string_view replacement) {
  std::string result;
  for (const char current : text) result += current == letter ? replacement : std::string_view(&current, 1);
  return result;
}

std::string lowerCase(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return lower;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n\f\v";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::vector<std::string_view> splitLines(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());

  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const auto* end = std::ranges::find_if(text, [](char letter) { return letter == '\n' || letter == '\r'; });
    lines.emplace_back(text.begin(), end);
    text.remove_prefix(lines.back().size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(text.size(), 1));
  }
  return lines;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t length = printableLength(text);
    if (length == 0) result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    result += text.substr(0, length);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return result;
}

std::string printableLines(std::string_view text) {
  std::string result;
  for (const std::string_view line : split(text, '\n')) result += printable(line) + '\n';
  result.pop_back();
  return result;
}

std::string shellQuote(std::string_view word) {
  const auto isPlain = [](unsigned char letter) {
    return (letter < 0x80 && std::isalnum(letter) != 0) ||
           std::string_view("@%+=:,./_-").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, isPlain)) return std::string(word);
  if (printable(word) == word) return "'" + replaceAll(word, '\'', R"('\'')") + "'";
  return "$'" + printable(replaceAll(replaceAll(word, '\\', R"(\\)"), '\'', R"(\')")) + "'";
}

std::string shellJoin(std::span<const std::string> words) {
  std::string line;
  for (const std::string& word : words) line.append(line.empty() ? "" : " ").append(shellQuote(word));
  return line;
}

bool matchesGlob(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

}  // namespace clscope
