#include "support/suppressions.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <iomanip>
#include <sstream>
#include <stdexcept>

#include "support/paths.h"
#include "support/text.h"

namespace clscope {
namespace {

struct Field {
  std::string_view name;
  std::string Suppression::* pattern;
};

constexpr auto kFields = std::to_array<Field>({
    {"detail", &Suppression::detail},
    {"kernel", &Suppression::kernel},
    {"file", &Suppression::file},
    {"line", &Suppression::line},
    {"text", &Suppression::text},
    {"message", &Suppression::message},
});

void readField(std::istream& words, Suppression& suppression) {
  std::string name;
  std::getline(words, name, '=');
  const auto* field = std::ranges::find(kFields, lowerCase(trim(name)), &Field::name);
  if (field == kFields.end() || words.eof()) {
    std::string names;
    for (const Field& known : kFields) names += fmt::format(" {}=", known.name);
    throw std::invalid_argument(fmt::format("'{}' is not a field; the fields are{}", trim(name), names));
  }
  std::string& pattern = suppression.*field->pattern;
  if (!pattern.empty()) throw std::invalid_argument(fmt::format("'{}' is given twice", field->name));
  if (std::isspace(words.peek()) != 0 || !(words >> std::quoted(pattern)) || pattern.empty()) {
    throw std::invalid_argument(fmt::format("'{}' needs a pattern, with its quotes closed", field->name));
  }
}

/// Refuses what could never match, since the finding would stay with no word of why.
void requireSense(const Suppression& suppression) {
  if (suppression.kernel.starts_with('\'') || suppression.file.starts_with('\'')) {
    throw std::invalid_argument("a pattern takes double quotes, not single ones");
  }
  if (suppression.line.find_first_not_of("0123456789*?") < suppression.line.find('[')) {
    throw std::invalid_argument(
        fmt::format("'{}' is not a line; give a number, or a pattern such as 1[3-5]", suppression.line));
  }
}

Suppression parseEntry(std::string_view line) {
  std::istringstream words{std::string(line)};
  std::string kind;
  words >> kind;
  Suppression suppression;
  if (kind != "*") suppression.kind = parseFindingKind(kind);
  while ((words >> std::ws).good() && words.peek() != '#') readField(words, suppression);
  requireSense(suppression);
  if (suppression.file.starts_with("./") && suppression.file != "./") suppression.file.erase(0, 2);
  return suppression;
}

}  // namespace

std::vector<Suppression> parseSuppressions(std::string_view text, const std::string& fileName) {
  std::vector<Suppression> suppressions;
  const std::vector<std::string_view> lines = splitLines(text);
  for (size_t index = 0; index < lines.size(); ++index) {
    const std::string_view line = trim(lines[index]);
    if (line.empty() || line.starts_with('#')) continue;
    try {
      suppressions.push_back(parseEntry(line));
    } catch (const std::invalid_argument& error) {
      throw std::runtime_error(fmt::format("{}:{}: {}", fileName, index + 1, error.what()));
    }
  }
  return suppressions;
}

std::vector<Suppression> readSuppressions(std::span<const std::string> files) {
  std::vector<Suppression> suppressions;
  for (const std::string& file : files) {
    std::ranges::move(parseSuppressions(readTextFile(file), displayPath(file)), std::back_inserter(suppressions));
  }
  return suppressions;
}

std::string formatSuppression(const Suppression& suppression) {
  std::ostringstream line;
  line << (suppression.kind ? nameOf(*suppression.kind) : "*");
  for (const Field& field : kFields) {
    const std::string& pattern = suppression.*field.pattern;
    if (pattern.empty()) continue;
    line << ' ' << field.name << '=';
    if (pattern.find_first_of(" \"") == std::string::npos) {
      line << pattern;
    } else {
      line << std::quoted(pattern);
    }
  }
  return line.str();
}

}  // namespace clscope
