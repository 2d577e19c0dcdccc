#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <memory>
#include <string>

#include "compiler/debug/debug_kernel.h"
#include "compiler/debug/expression.h"
#include "compiler/jit/jit.h"
#include "debugger/timeline/event.h"
#include "interpreter/interpreter.h"
#include "runtime/launch/kernel_code.h"

namespace clscope::debugger {

using Clock = std::chrono::steady_clock;

compiler::UsersLine usersLinesOf(const runtime::KernelCode& code);

/// All that the debugger makes of one kernel and keeps from launch to launch.
class KernelForms : public std::enable_shared_from_this<KernelForms> {
 public:
  explicit KernelForms(const runtime::KernelCode& code);

  const compiler::DebugKernel& kernel() const { return kernel_; }
  const compiler::DebugInfo& info() const { return kernel_.info(); }
  const std::shared_ptr<const interpreter::Code>& bytecode() const { return bytecode_; }

  /// Whether groups that nobody looks at should run as machine code, which pays once the kernel has run for a while.
  bool prefersCompiledCode() const;
  void addInterpretedTime(Clock::duration time) { interpretedTime_ += time; }
  /// Without triggers, code with any will do.
  const compiler::CompiledKernel& compiled(const abi::LaunchHeader& launchBlock, const compiler::Triggers* triggers);

  /// Throws compiler::ExpressionError.
  const std::shared_ptr<const compiler::Expression>& expression(PlaceId place, const std::string& text);

 private:
  struct Variant {
    compiler::Specialisation specialisation;
    compiler::Triggers triggers;
    std::shared_ptr<const compiler::CompiledKernel> code;
  };

  compiler::DebugKernel kernel_;
  std::shared_ptr<const interpreter::Code> bytecode_;
  Clock::duration interpretedTime_{};

  compiler::Specialiser specialiser_;
  std::deque<Variant> variants_;  ///< Newest first.

  std::map<std::pair<PlaceId, std::string>, std::shared_ptr<const compiler::Expression>> expressions_;
  std::map<std::pair<PlaceId, std::string>, std::string> errors_;
};

}  // namespace clscope::debugger
