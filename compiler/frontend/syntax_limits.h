#pragma once

namespace clang {
class Preprocessor;
}

namespace clscope::compiler {

/// Ends the parse with an error once a statement is too long, the nesting too deep, or the text too large.
/// Clang recurses over the syntax, and would overflow any stack.
void enforceSyntaxLimits(clang::Preprocessor& preprocessor);

}  // namespace clscope::compiler
