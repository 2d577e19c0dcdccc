#pragma once

#include <string>

#include "runtime/findings/finding.h"

namespace clscope::runtime {

/// A finding as one line of a JSON Lines report, without the line feed.
std::string findingAsJson(const Finding& finding);
/// A finding as a SARIF result object.
std::string findingAsSarif(const Finding& finding);

}  // namespace clscope::runtime
