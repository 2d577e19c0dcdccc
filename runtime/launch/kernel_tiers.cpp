#include "runtime/launch/kernel_tiers.h"

#include <algorithm>
#include <utility>

#include "interpreter/interpreter.h"
#include "runtime/launch/launch_block.h"

namespace clscope::runtime {
namespace {

constexpr size_t kMaxVariants = 32;

/// Rough costs for each instruction of a prepared kernel.
constexpr double kSecondsToInterpret = 0.5e-9;
constexpr double kSecondsToCompile = 20e-6;

}  // namespace

KernelTiers::KernelTiers(std::shared_ptr<const compiler::PreparedKernel> kernel)
    : kernel_(std::move(kernel)), groupCutter_(*kernel_), specialiser_(kernel_->layout) {}

std::shared_ptr<const interpreter::Code> KernelTiers::bytecode() {
  const std::scoped_lock lock(mutex_);
  if (!bytecode_) bytecode_ = interpreter::decode(*kernel_, hostFunctions());
  return bytecode_;
}

KernelTiers::Choice KernelTiers::choose(const Execution& execution, bool mayInterpret) {
  const std::scoped_lock lock(mutex_);
  const std::shared_ptr<Variant>& variant = variantFor(execution);
  if (mayInterpret && !variant->tuner.hasCode() && !std::exchange(variant->wasLookedUp, true)) {
    variant->tuner.choose([&](compiler::CodeStyle style) {
      return compiler::loadCached(*kernel_, variant->specialisation, style, hostFunctions());
    });
  }
  if (mayInterpret && !variant->tuner.hasCode()) {
    // Interpreting for as long as compiling takes costs at most twice what foresight would.
    const auto size = static_cast<double>(kernel_->instructionCount);
    const double left = kLeastSecondsToCompile + size * kSecondsToCompile - interpretedSeconds_;
    const auto items = static_cast<double>(volume(execution.range().global));
    if (items * size * kSecondsToInterpret < left) return {.secondsToInterpret = left};
  }
  auto code = variant->tuner.choose([&](compiler::CodeStyle style) {
    specialiser_.noteCompilation();
    interpretedSeconds_ = 0;
    return compiler::compile(*kernel_, variant->specialisation, style, hostFunctions());
  });
  return {variant, std::move(code), variant->secondsPerItem};
}

void KernelTiers::recordInterpreted(double seconds) {
  const std::scoped_lock lock(mutex_);
  interpretedSeconds_ += seconds;
}

void KernelTiers::recordCompiled(const Choice& choice, const Execution& execution, double seconds, unsigned threads) {
  const uint64_t items = volume(execution.range().global);
  const std::scoped_lock lock(mutex_);
  Variant& variant = *choice.variant;
  variant.tuner.record(*choice.code, seconds, items);
  variant.secondsPerItem = std::max(seconds * threads / static_cast<double>(items), variant.secondsPerItem / 2);
}

const std::shared_ptr<KernelTiers::Variant>& KernelTiers::variantFor(const Execution& execution) {
  const compiler::Specialisation& wanted =
      specialiser_.observe(execution.launchBlock(), haveDistinctMemory(execution.launch().arguments));
  const bool inOrder = execution.needsOrder();
  const auto found = std::ranges::find_if(
      variants_, [&](const auto& variant) { return variant->inOrder == inOrder && variant->specialisation == wanted; });
  if (found != variants_.end()) {
    variants_.splice(variants_.begin(), variants_, found);
  } else {
    if (variants_.size() == kMaxVariants) variants_.pop_back();
    const compiler::CodeStyle style{.lanes = inOrder ? 1 : settings().vectorWidth};
    variants_.push_front(std::make_shared<Variant>(Variant{wanted, inOrder, Tuner(style)}));
  }
  return variants_.front();
}

}  // namespace clscope::runtime
