#pragma once

#include <mutex>
#include <optional>

#include "compiler/abi.h"
#include "compiler/kernel_info.h"
#include "runtime/findings/finding.h"

namespace clscope::runtime {

struct Launch;

/// Where the lowest of a launch's work-items met __builtin_trap or __builtin_unreachable, if any did.
class FirstTrap {
 public:
  /// Any worker may call it.
  void note(const Size3& globalId, compiler::SourceLocation place);
  std::optional<Finding> finding(const Launch& launch) const;

 private:
  std::mutex mutex_;
  std::optional<Size3> globalId_;
  compiler::SourceLocation place_;
};

abi::HostFunction trapHostFunction();

}  // namespace clscope::runtime
