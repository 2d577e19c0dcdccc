#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clscope {

std::string replaceAll(std::string_view text, char letter, std::string_view replacement);
std::string lowerCase(std::string_view text);
std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
/// The lines without their LF, CRLF or CR, and without a byte order mark. A final line end starts no line.
std::vector<std::string_view> splitLines(std::string_view text);

/// Valid UTF-8 that a terminal shows and does not obey. Control characters other than tab, and bytes that are not
/// UTF-8, become escapes such as \x1b.
std::string printable(std::string_view text);
/// The same for text of several lines, whose line feeds stay.
std::string printableLines(std::string_view text);

/// A word that a POSIX shell reads back as `word`; quoted only where needed, and always printable.
std::string shellQuote(std::string_view word);
std::string shellJoin(std::span<const std::string> words);

/// Shell-style matching with *, ? and [...]; * also matches '/'.
bool matchesGlob(const std::string& pattern, const std::string& text);

}  // namespace clscope
