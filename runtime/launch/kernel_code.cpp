#include "runtime/launch/kernel_code.h"

#include "runtime/launch/kernel_tiers.h"

namespace clscope::runtime {

KernelCode::KernelCode(std::shared_ptr<const compiler::Program> program, const compiler::KernelInfo& info,
                       std::shared_ptr<const SourceMap> sourceMap)
    : program_(std::move(program)), info_(info), sourceMap_(std::move(sourceMap)) {}

KernelCode::~KernelCode() = default;

KernelTiers& KernelCode::tiers(compiler::PrepareOptions options) {
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<KernelTiers>& tiers = tiers_[options];
  if (!tiers) tiers = std::make_unique<KernelTiers>(compiler::prepareKernel(program_, info_, options));
  return *tiers;
}

}  // namespace clscope::runtime
