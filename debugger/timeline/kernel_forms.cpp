#include "debugger/timeline/kernel_forms.h"

#include "debugger/timeline/fast_run.h"
#include "debugger/timeline/replay.h"
#include "runtime/launch/execution.h"

namespace clscope::debugger {
namespace {

std::vector<abi::HostFunction> withRuntimeFunctions(std::vector<abi::HostFunction> hooks) {
  hooks.insert(hooks.end(), runtime::hostFunctions().begin(), runtime::hostFunctions().end());
  return hooks;
}

}  // namespace

compiler::UsersLine usersLinesOf(const runtime::KernelCode& code) {
  return [&code](const compiler::SourceLocation& location) { return code.sourceMap().locate(location).line; };
}

KernelForms::KernelForms(const runtime::KernelCode& code)
    : kernel_(code.program(), code.info(), usersLinesOf(code)),
      bytecode_(interpreter::decode(*kernel_.prepared(), withRuntimeFunctions(Replay::hooks()))),
      specialiser_(kernel_.prepared()->layout) {}

bool KernelForms::prefersCompiledCode() const {
  constexpr std::chrono::milliseconds kWorthCompiling{30};
  return settings().engine == Engine::Jit || (settings().engine == Engine::Auto && interpretedTime_ > kWorthCompiling);
}

const compiler::CompiledKernel& KernelForms::compiled(const abi::LaunchHeader& launchBlock,
                                                      const compiler::Triggers* triggers) {
  const compiler::Specialisation& wanted = specialiser_.observe(launchBlock, false);
  for (const Variant& variant : variants_) {
    if (variant.specialisation == wanted && (triggers == nullptr || *triggers == variant.triggers))
      return *variant.code;
  }
  constexpr size_t kMaxVariants = 8;
  if (variants_.size() == kMaxVariants) variants_.pop_back();
  Variant variant{wanted, triggers != nullptr ? *triggers : compiler::Triggers()};
  variant.code = compiler::compile(*compiler::withTriggers(kernel_, variant.triggers), wanted, {.lanes = 1},
                                   withRuntimeFunctions(FastRun::hooks()));
  specialiser_.noteCompilation();
  return *variants_.emplace_front(std::move(variant)).code;
}

const std::shared_ptr<const compiler::Expression>& KernelForms::expression(PlaceId place, const std::string& text) {
  constexpr size_t kMaxKept = 256;
  if (const auto found = expressions_.find({place, text}); found != expressions_.end()) return found->second;
  if (expressions_.size() >= kMaxKept) expressions_.clear();
  if (const auto found = errors_.find({place, text}); found != errors_.end())
    throw compiler::ExpressionError(found->second);
  try {
    auto compiled = compiler::compileExpression(kernel_, place, text);
    return expressions_[{place, text}] = std::move(compiled);
  } catch (const compiler::ExpressionError& error) {
    errors_[{place, text}] = error.what();
    throw;
  }
}

}  // namespace clscope::debugger
