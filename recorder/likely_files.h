#pragma once

#include <string_view>
#include <vector>

#include "runtime/findings/source_candidates.h"

namespace clscope::recorder {

/// The few candidates that the source may have come from, judged by the words that they share with it. A recorder
/// searches for every program, not just for one with a finding, and aligning with all files would cost too much.
std::vector<runtime::SourceCandidate> likelyFiles(std::string_view source,
                                                  const std::vector<runtime::SourceCandidate>& candidates);

}  // namespace clscope::recorder
