#pragma once

#include <optional>
#include <string>
#include <vector>

#include "debugger/prompt/terminal.h"
#include "debugger/session/session.h"

namespace clscope::debugger {

/// Runs typed commands and shows the session's answers as text.
class Console {
 public:
  Console(Session& session, const Terminal& terminal) : session_(session), terminal_(terminal) {}

  /// Prints the error if the command fails.
  void execute(std::string_view line);
  std::vector<std::string> complete(std::string_view line);

  /// `text` must be safe to print; line() makes it so.
  void write(std::string_view text) const { terminal_.write(text); }
  void line(std::string_view text) const;
  const Terminal& terminal() const { return terminal_; }

  /// Nothing stands for the end of the launch.
  void show(const std::optional<Stop>& stop);
  /// "$1 = 42".
  std::string numbered(const Value& value, char letter = 0);

  void showSource(const Location& location) const;
  void showSourceLine(unsigned number, std::string_view text, bool isCurrent) const;

  struct Display {
    unsigned number;
    char letter;
    std::string expression;
  };
  void addDisplay(char letter, std::string expression);
  std::vector<Display>& displays() { return displays_; }
  void showDisplays();

  /// Where a bare `list` goes on; nothing after a stop.
  std::optional<Location> listing;
  /// The frame that `up` has reached, if it is the host's. Names still mean the kernel's variables.
  std::optional<size_t> hostFrame;

 private:
  /// The value that a word names: `$N`, or `$` for the last.
  const Value* numberedValue(std::string_view text) const;
  std::string withNumberedValues(std::string_view text) const;
  void showHeadline(const Stop& stop) const;
  void showFinding(const runtime::Finding& finding) const;
  void showDisplay(const Display& display);

  Session& session_;
  const Terminal& terminal_;
  std::string repeated_;
  std::vector<Value> values_;
  unsigned displayCount_ = 0;
  std::vector<Display> displays_;
};

/// What a bare line number is relative to: the selected frame or, if that is in pyopencl's text, the user's call.
Location currentPlace(Session& session);

/// "reduce.py:16".
std::string formatPlace(const Location& location);

}  // namespace clscope::debugger
