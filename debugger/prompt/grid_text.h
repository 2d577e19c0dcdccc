#pragma once

#include <string>

#include "debugger/prompt/terminal.h"
#include "debugger/session/answers.h"

namespace clscope::debugger {

struct GridStyle {
  char letter = 0;  ///< As in print/FMT.
  bool folds = true;
};

/// The grid as lines of text, safe to print, with a key to the marks that it uses.
std::string drawGrid(const Grid& grid, GridStyle style, const Terminal& terminal);

}  // namespace clscope::debugger
