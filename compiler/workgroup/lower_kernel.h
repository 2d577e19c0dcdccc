#pragma once

#include "compiler/jit/jit.h"
#include "compiler/vectorise/vectorise.h"

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace clscope::compiler {

/// What a caller must know of the function that lowerKernel() made.
struct LoweredKernel {
  uint64_t scratchBytes = 0;
  /// See Regions.
  std::optional<uint64_t> stopsOffset;
  std::vector<uint32_t> barrierSites;
  /// The function runs one work-item through one region, and the caller decides which.
  bool schedulesItems = false;
  std::vector<CodeStyle> alternatives;
  Remarks remarks;
};

/// Turns a copy of a prepared kernel's module into one with only kGroupFunction, optimised for one kind of launch.
LoweredKernel lowerKernel(llvm::Module& module, const PreparedKernel& kernel, const Specialisation& specialisation,
                          CodeStyle style, llvm::TargetMachine& machine);

}  // namespace clscope::compiler
