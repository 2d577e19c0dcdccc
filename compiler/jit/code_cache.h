#pragma once

#include <optional>
#include <string>

#include "compiler/jit/machine_code.h"

namespace clscope::compiler {

/// The file that keeps one compilation's machine code for later runs. Any number of processes may share the folder.
/// A cache that is damaged, full or read-only only costs time.
class CodeCacheEntry {
 public:
  CodeCacheEntry(std::string_view bitcode, const PreparedKernel& kernel, const Specialisation& specialisation,
                 CodeStyle style);

  std::optional<MachineCode> read() const;
  void write(const MachineCode& code) const;

 private:
  std::string path_;  ///< Empty when there is no cache.
};

}  // namespace clscope::compiler
