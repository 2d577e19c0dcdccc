#include "tools/launcher/doctor/checkup.h"

#include <fmt/core.h>

#include "support/text.h"

namespace clscope::launcher {

void Checkup::heading(std::string_view text) {
  isSectionEmpty_ = true;
  fmt::print("{}\n", paint_(Style::Bold, printable(text)));
}

void Checkup::problem(std::string_view text, std::string_view fix) {
  ++problemCount_;
  line(Style::Red, "problem", text);
  line(Style::Yellow, "fix", fix);
}

void Checkup::line(Style style, std::string_view label, std::string_view text) {
  isSectionEmpty_ = false;
  fmt::print("  {} {}\n", paint_(style, fmt::format("{:<7}", label)), printable(text));
}

}  // namespace clscope::launcher
