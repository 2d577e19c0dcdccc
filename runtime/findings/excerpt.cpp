#include "runtime/findings/excerpt.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/findings/source_tokens.h"
#include "support/text.h"

namespace clscope::runtime {
namespace {

/// A longer line is cut down to this many bytes on each side of the column.
constexpr size_t kReach = 120;

int depthChange(char letter) {
  if (letter == '(' || letter == '[') return 1;
  return letter == ')' || letter == ']' ? -1 : 0;
}

bool endsOperand(char letter) { return isWordCharacter(letter) || depthChange(letter) < 0; }

/// The end of the operand that starts at `start`: `*p`, `a[i].x`, `p->x` or `f(x)`.
size_t operandEnd(std::string_view text, size_t start) {
  size_t end = text[start] == '*' ? start + 1 : start;
  for (int depth = 0; end < text.size(); ++end) {
    depth += depthChange(text[end]);
    if (depth < 0) break;
    if (depth > 0 || depthChange(text[end]) != 0 || isWordCharacter(text[end]) || text[end] == '.') continue;
    if (!text.substr(end).starts_with("->")) break;
    ++end;
  }
  return std::max(end, start + 1);
}

/// The start of the operand that ends at `end`.
size_t operandStart(std::string_view text, size_t end) {
  size_t start = end;
  for (int depth = 0; start > 0; --start) {
    const char letter = text[start - 1];
    depth -= depthChange(letter);
    if (depth < 0) break;
    if (depth > 0 || depthChange(letter) != 0 || isWordCharacter(letter) || letter == '.') continue;
    if (!text.substr(0, start).ends_with("->")) break;
    --start;
  }
  const bool isDereferenced =
      start > 0 && start < end && text[start - 1] == '*' && (start == 1 || !endsOperand(text[start - 2]));
  return isDereferenced ? start - 1 : start;
}

/// One mark for each byte: ^ at the column, and ~ under the rest of the expression.
std::string marksFor(std::string_view text, size_t column) {
  std::string marks(text.size(), ' ');
  const auto underline = [&](size_t start, size_t end) { marks.replace(start, end - start, end - start, '~'); };
  const bool isDereference = text[column] == '*' && operandEnd(text, column) > column + 1;
  if (isWordCharacter(text[column]) || text[column] == '(' || isDereference) {
    underline(operandStart(text, column), operandEnd(text, column));
  } else {
    // Clang places an assignment or a division at its operator.
    const size_t leftEnd = text.substr(0, column).find_last_not_of(" \t") + 1;
    underline(operandStart(text, leftEnd), leftEnd);
    const size_t right = text.find_first_not_of(" \t=", column + 1);
    const bool divides = text[column] == '/' || text[column] == '%';
    if (divides && right != std::string_view::npos) underline(right, operandEnd(text, right));
  }
  marks[column] = '^';
  return marks.substr(0, marks.find_last_not_of(' ') + 1);
}

/// Spreads the marks so that they line up under printable(text).
std::string alignMarks(std::string_view text, std::string_view marks) {
  std::string aligned;
  for (size_t start = 0; start < marks.size();) {
    size_t end = start + 1;
    while (end < text.size() && isContinuation(text[end])) ++end;
    const std::string shown = printable(text.substr(start, end - start));
    const size_t width = shown.size() - std::ranges::count_if(shown, isContinuation);
    aligned.append(width, text[start] == '\t' ? '\t' : marks[start]);
    start = end;
  }
  return aligned;
}

std::string shortened(std::string_view text) {
  return printable(text.substr(0, 2 * kReach)) + (text.size() > 2 * kReach ? "..." : "");
}

}  // namespace

std::string formatExcerpt(const Location& location, const Painter& paint) {
  if (location.text.empty()) return {};
  std::string text = location.text;
  size_t column = location.column;
  if (column > 2 * kReach && column <= text.size()) {
    text.replace(0, column - kReach, "...");
    column = kReach + 3;
  }

  const std::string number = fmt::format("{:5}", location.line);
  const std::string margin = paint(Style::Dim, std::string(number.size(), ' ') + " |");
  std::string excerpt = fmt::format("{} {}\n", paint(Style::Dim, number + " |"), shortened(text));
  if (column >= 1 && column <= text.size()) {
    const std::string_view shown = std::string_view(text).substr(0, 2 * kReach);
    excerpt += fmt::format("{} {}\n", margin, paint(Style::Green, alignMarks(shown, marksFor(shown, column - 1))));
  }
  if (!location.expanded.empty()) {
    excerpt += fmt::format("{} expands to: {}\n", margin, shortened(trim(location.expanded)));
  }
  return excerpt;
}

}  // namespace clscope::runtime
