#pragma once

#include <memory>

#include "compiler/program.h"
#include "runtime/findings/finding.h"

namespace clscope::runtime {

/// Maps the text that Clang saw to the .py, .cl or C file that the user edits. The search happens on first use.
class SourceMap {
 public:
  SourceMap(std::shared_ptr<const compiler::Program> program, HostStack builtAt);

  Location locate(const compiler::SourceLocation& location) const;
};

}  // namespace clscope::runtime
