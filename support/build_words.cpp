#include "support/build_words.h"

#include <cctype>

namespace clscope {

std::vector<std::string> splitBuildOptions(std::string_view text) {
  std::vector<std::string> words(1);
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i).starts_with("\\\"") || text.substr(i).starts_with("\\ ")) {
      words.back() += text[++i];
    } else if (text[i] == '"') {
      quoted = !quoted;
    } else if (quoted || std::isspace(static_cast<unsigned char>(text[i])) == 0) {
      words.back() += text[i];
    } else {
      words.emplace_back();
    }
  }
  std::erase(words, "");
  return words;
}

std::vector<std::string> valuesOfBuildFlag(std::string_view options, std::string_view flag) {
  const std::vector<std::string> words = splitBuildOptions(options);
  std::vector<std::string> values;
  for (size_t i = 0; i < words.size(); ++i) {
    if (!words[i].starts_with(flag)) continue;
    const bool isApart = words[i] == flag && i + 1 < words.size();
    values.push_back(isApart ? words[++i] : words[i].substr(flag.size()));
  }
  return values;
}

}  // namespace clscope
