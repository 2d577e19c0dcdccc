#pragma once

#include "runtime/findings/finding.h"
#include "support/suppressions.h"

namespace clscope::runtime {

std::span<const Suppression> knownFaults();

/// Whether the finding is one of the known faults of pyopencl's own kernels, with no part in a user's snippet.
bool isKnownFault(const Finding& finding);

}  // namespace clscope::runtime
