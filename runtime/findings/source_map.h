#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compiler/program.h"
#include "runtime/findings/finding.h"

namespace clscope::runtime {

/// Maps the text that Clang saw to the .py, .cl or C file that the user edits. The search happens on first use.
class SourceMap {
 public:
  SourceMap(std::shared_ptr<const compiler::Program> program, HostStack builtAt);
  ~SourceMap();

  Location locate(const compiler::SourceLocation& location) const;
  /// The places in the program that came from this line of a user's file, with column 0. `file` is a Location::file,
  /// a path from the working directory, or the last components of a path.
  std::vector<compiler::SourceLocation> programLines(const std::string& file, unsigned line) const;
  /// Every line of a Location::file, for listings; line 1 is at index 0. Empty for a file that this map does not know.
  const std::vector<std::string>& fileLines(const std::string& file) const;
  /// False for a kernel that pyopencl generated with no snippet of the user's in it.
  bool holdsUserCode() const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace clscope::runtime
