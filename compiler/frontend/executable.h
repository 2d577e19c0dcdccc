// The last steps of making an executable, once all of its parts are in one module.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "compiler/kernel_info.h"

namespace clscope::compiler {

struct ProgramIr;

/// Follows each kernel's calls and sets its memory needs. Refuses, in `log`, what cannot run: recursion, and
/// functions or variables without a definition.
bool resolveKernels(ProgramIr& ir, std::span<KernelInfo> kernels, std::span<const SourceFile> sources,
                    std::string& log);

/// The initialised storage of a program's global variables.
class ProgramVariables {
 public:
  /// Sets ProgramIr::variableOffsets. Refuses, in `log`, more than kMaxProgramVariableBytes.
  bool allocate(ProgramIr& ir, std::string& log);
  std::span<std::byte> bytes() const { return bytes_; }

 private:
  std::vector<std::byte> storage_;
  std::span<std::byte> bytes_;
};

}  // namespace clscope::compiler
