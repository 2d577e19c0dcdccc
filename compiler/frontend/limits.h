// Clang recurses over the syntax of a program, on a stack that is not ours to overflow.
#pragma once

#include <functional>

namespace clang {
class Preprocessor;
}

namespace clscope::compiler {

/// Runs `work` on a stack that is large enough for any program within the limits, and passes its exception on.
void runOnLargeStack(const std::function<void()>& work);

/// Ends the parse with an error once a statement is too long, the nesting too deep, or the text too large.
void enforceSyntaxLimits(clang::Preprocessor& preprocessor);

}  // namespace clscope::compiler
