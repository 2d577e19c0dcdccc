#pragma once

#include <memory>

#include "compiler/prepared_kernel.h"
#include "runtime/findings/source_map.h"

namespace clscope::runtime {

/// One kernel of a built program, and every form of it made so far. All its cl_kernel objects share it.
class KernelCode {
 public:
  KernelCode(std::shared_ptr<const compiler::Program> program, const compiler::KernelInfo& info,
             std::shared_ptr<const SourceMap> sourceMap);
  ~KernelCode();

  const std::shared_ptr<const compiler::Program>& program() const;
  const compiler::KernelInfo& info() const;
  const SourceMap& sourceMap() const;
};

}  // namespace clscope::runtime
