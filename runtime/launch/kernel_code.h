#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "compiler/prepared_kernel.h"
#include "runtime/findings/source_map.h"

namespace clscope::runtime {

class KernelTiers;

/// One kernel of a built program, and every form of it made so far. All its cl_kernel objects share it.
class KernelCode {
 public:
  KernelCode(std::shared_ptr<const compiler::Program> program, const compiler::KernelInfo& info,
             std::shared_ptr<const SourceMap> sourceMap);
  ~KernelCode();

  const std::shared_ptr<const compiler::Program>& program() const { return program_; }
  const compiler::KernelInfo& info() const { return info_; }
  const SourceMap& sourceMap() const { return *sourceMap_; }

  /// Prepares the kernel on first use.
  KernelTiers& tiers(compiler::PrepareOptions options);

 private:
  std::shared_ptr<const compiler::Program> program_;
  const compiler::KernelInfo& info_;
  std::shared_ptr<const SourceMap> sourceMap_;
  std::mutex mutex_;
  std::map<compiler::PrepareOptions, std::unique_ptr<KernelTiers>> tiers_;
};

}  // namespace clscope::runtime
