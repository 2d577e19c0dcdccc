#pragma once

#include <string>
#include <vector>

#include "runtime/findings/host_stack.h"

namespace clscope::runtime {

/// A file that may hold the text of a program.
struct SourceCandidate {
  enum class Origin {
    Stack,    ///< The user's code that built the program.
    Library,  ///< pyopencl's code that built it.
    Likely,   ///< A kernel file, or one that is on the command line, open, or mentioned by a file on the stack.
    Nearby,   ///< Any other host file.
  };

  std::string path;
  Origin origin = Origin::Nearby;
  unsigned callLine = 0;  ///< For a file on the stack.
  std::vector<std::string> lines;
};

/// The likeliest first. Their number and total size are bounded.
std::vector<SourceCandidate> findSourceCandidates(const HostStack& builtAt);

/// Empty unless `path` names a cell, or a regular file of a size that source files have.
std::vector<std::string> readSourceLines(const std::string& path);

}  // namespace clscope::runtime
