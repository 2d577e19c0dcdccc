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

  /// `scratch` holds scratchBytes() bytes, aligned to kBlockAlignment.
  virtual abi::GroupEnd runGroup(const abi::GroupFrame& frame, void* scratch) const = 0;
  virtual size_t scratchBytes() const = 0;
};

}  // namespace clscope::compiler
