#pragma once

#include <span>

#include "runtime/findings/finding.h"
#include "support/suppressions.h"

namespace clscope::runtime {

bool matchesAny(std::span<const Suppression> suppressions, const Finding& finding);
/// Whether any could match a finding of this kind in this kernel.
bool anyMayMatch(std::span<const Suppression> suppressions, FindingKind kind, std::string_view kernel);

/// An entry that hides this finding and still does so after its line has moved.
Suppression suppressionFor(const Finding& finding);

}  // namespace clscope::runtime
