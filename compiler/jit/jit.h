#pragma once

#include <memory>
#include <span>

#include "compiler/abi.h"
#include "compiler/prepared_kernel.h"

namespace clscope::compiler {

/// Machine code that runs whole work-groups of one kernel.
class CompiledKernel {
 public:
  virtual ~CompiledKernel() = default;

  /// `scratch` holds scratchBytes() bytes, aligned to kBlockAlignment. All private memory lies in it.
  virtual abi::GroupEnd runGroup(const abi::GroupFrame& frame, void* scratch) const = 0;
  virtual size_t scratchBytes() const = 0;
};

/// Compiles code for this launch block that runs one work-item at a time, in the interpreter's order.
std::shared_ptr<const CompiledKernel> compileScalar(const PreparedKernel& kernel, const abi::LaunchHeader& launchBlock,
                                                    std::span<const abi::HostFunction> hostFunctions);

}  // namespace clscope::compiler
