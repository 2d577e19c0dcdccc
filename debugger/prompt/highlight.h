#pragma once

#include <string>
#include <string_view>

#include "support/terminal.h"

namespace clscope::debugger {

/// A line of OpenCL C in colour, safe to print.
std::string highlight(std::string_view line, const Painter& paint);

}  // namespace clscope::debugger
