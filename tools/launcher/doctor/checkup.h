#pragma once

#include <unistd.h>

#include <string_view>

#include "support/terminal.h"

namespace clscope::launcher {

/// Prints what the doctor finds, and counts the problems.
class Checkup {
 public:
  void heading(std::string_view text);
  void ok(std::string_view text) { line(Style::Green, "ok", text); }
  void note(std::string_view text) { line(Style::Cyan, "note", text); }
  void problem(std::string_view text, std::string_view fix);

  bool isSectionEmpty() const { return isSectionEmpty_; }
  unsigned problemCount() const { return problemCount_; }

 private:
  void line(Style style, std::string_view label, std::string_view text);

  Painter paint_ = Painter::forStream(STDOUT_FILENO);
  unsigned problemCount_ = 0;
  bool isSectionEmpty_ = true;
};

}  // namespace clscope::launcher
