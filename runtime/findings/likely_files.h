#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/findings/source_candidates.h"

namespace clscope::runtime {

/// The candidates that are worth aligning a text with, in their order. Where there is too much to align with, they are
/// judged by the words that they share with it.
std::vector<SourceCandidate> likelyFiles(const std::vector<std::string>& text,
                                         std::span<const SourceCandidate> candidates);

}  // namespace clscope::runtime
