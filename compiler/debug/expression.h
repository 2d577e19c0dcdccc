#pragma once

#include <memory>
#include <stdexcept>
#include <string_view>

#include "compiler/debug/debug_kernel.h"

namespace clscope::compiler {

/// An OpenCL C expression as a kernel of its own, without arguments. Run it on the debugged kernel's launch and group
/// blocks. It gets variables from hook::kVariable, sends every other access through hook::kGuard, and passes its value
/// to hook::kResult. The value of an array is its address.
struct Expression {
  KernelInfo info;
  std::shared_ptr<const PreparedKernel> kernel;
  TypeTable types;
  const SourceType* type = nullptr;
};

/// Its message is one line, for the user.
struct ExpressionError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Has Clang compile the text as if it stood before the statement at `place`.
std::shared_ptr<const Expression> compileExpression(const DebugKernel& kernel, PlaceId place, std::string_view text);

}  // namespace clscope::compiler
