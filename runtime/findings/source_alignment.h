#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/findings/source_candidates.h"
#include "runtime/findings/source_tokens.h"

namespace clscope::runtime {

inline constexpr uint32_t kNoOrigin = 0;

/// The tokens of all candidate files, end to end. Position kNoOrigin holds a separator.
struct SourceCorpus {
  explicit SourceCorpus(std::vector<SourceCandidate> candidates);

  std::vector<SourceCandidate> files;
  std::vector<SourceToken> tokens;
};

/// For each token of a program, the position of the token that it was copied from, or kNoOrigin.
///
/// It finds the best-scoring way to spell the program from runs of the corpus. Each matched token scores; stepping over
/// a placeholder costs little, any other difference more, and a jump to another place most. So a line that several
/// kernels share goes to the kernel whose other lines match too.
std::vector<uint32_t> alignSource(std::span<const SourceToken> program, const SourceCorpus& corpus);

}  // namespace clscope::runtime
