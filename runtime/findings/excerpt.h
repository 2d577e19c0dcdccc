#pragma once

#include <string>

#include "runtime/findings/finding.h"
#include "support/terminal.h"

namespace clscope::runtime {

/// The numbered source line, with the expression at its column underlined. Empty if the text is not known.
std::string formatExcerpt(const Location& location, const Painter& paint);

}  // namespace clscope::runtime
