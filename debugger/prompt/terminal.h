#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/terminal.h"

namespace clscope::debugger {

/// Where the prompt reads and writes.
struct Terminal {
  /// Gives nothing at the end of the input. Empty if there is no input.
  std::function<std::optional<std::string>(std::string_view prompt)> readLine;
  std::function<void(std::string_view text)> write;
  Painter paint;
  /// 0 if lines may have any length.
  std::function<size_t()> width = [] { return 0; };
};

/// The words that could go where the last word of the line is.
using Completer = std::function<std::vector<std::string>(std::string_view line)>;

/// A line editor on the process's controlling terminal, whatever its standard streams are. Nothing if it has none.
std::optional<Terminal> openControllingTerminal(Completer completer);

}  // namespace clscope::debugger
