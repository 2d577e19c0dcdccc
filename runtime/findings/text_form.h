#pragma once

#include <string>

#include "runtime/findings/finding.h"
#include "support/terminal.h"

namespace clscope::runtime {

inline constexpr std::string_view kTrapDetail = "trap";

/// The name of its kind, except for a trap: that ends a launch as a hang does, but nobody would call it one.
std::string_view titleOf(const Finding& finding);

/// A finding as people read it. Every line ends in a line feed, and all of it is safe to print. `stop` says at
/// which of its stops for findings the debugger gets to this one, and is 0 if it never does.
std::string formatFinding(const Finding& finding, const Painter& paint, unsigned stop = 0);

/// One line about a finding of a launch that is still running.
std::string formatPreview(const Finding& finding);

/// "(5,0,0)".
std::string formatId(const Size3& id);

}  // namespace clscope::runtime
