#include "runtime/findings/suppressing.h"

#include <algorithm>

#include "support/paths.h"
#include "support/text.h"

namespace clscope::runtime {
namespace {

bool matchesField(const std::string& pattern, std::string_view value) {
  return pattern.empty() || matchesGlob(pattern, std::string(value));
}

bool concerns(const Suppression& entry, FindingKind kind, std::string_view kernel) {
  return (!entry.kind || *entry.kind == kind) && matchesField(entry.kernel, kernel);
}

bool matches(const Suppression& entry, const Finding& finding) {
  const Location& location = finding.location;
  return concerns(entry, finding.kind, finding.kernel) && matchesField(entry.detail, finding.detail) &&
         matchesField(entry.message, finding.message) &&
         (matchesField(entry.file, location.file) || matchesField("*/" + entry.file, location.file)) &&
         matchesField(entry.line, std::to_string(location.line)) && matchesField(entry.text, trim(location.text));
}

/// A pattern for this text, in which * stands for each byte that a terminal or another encoding might change.
std::string patternFor(std::string_view text) {
  std::string pattern;
  for (const char letter : text) {
    if (letter < ' ' || letter > '~') {
      if (!pattern.ends_with('*')) pattern += '*';
    } else if (letter == '\\') {
      pattern += '?';
    } else {
      pattern += letter == '*' || letter == '?' || letter == '[' ? std::string{'[', letter, ']'} : std::string{letter};
    }
  }
  return pattern;
}

}  // namespace

bool matchesAny(std::span<const Suppression> suppressions, const Finding& finding) {
  return std::ranges::any_of(suppressions, [&](const Suppression& entry) { return matches(entry, finding); });
}

bool anyMayMatch(std::span<const Suppression> suppressions, FindingKind kind, std::string_view kernel) {
  return std::ranges::any_of(suppressions, [&](const Suppression& entry) { return concerns(entry, kind, kernel); });
}

Suppression suppressionFor(const Finding& finding) {
  const std::string_view text = trim(finding.location.text);
  return {.kind = finding.kind,
          .kernel = patternFor(finding.kernel),
          .file = patternFor(displayPath(finding.location.file)),
          .text = patternFor(text),
          .message = text.empty() ? patternFor(finding.message) : ""};
}

}  // namespace clscope::runtime
