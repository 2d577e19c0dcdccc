#pragma once

namespace clscope::compiler {

/// What the runtime needs to know of an instrumented kernel.
struct CheckPlan {};

}  // namespace clscope::compiler
