#pragma once

namespace clang {
class CompilerInstance;
}

namespace clscope::compiler {

/// Ends the parse with an error once a statement is too long, the nesting too deep, or the text too large.
/// Clang recurses over the syntax, and would overflow any stack. Throws CompilerFailure from within the preprocessor.
void enforceSyntaxLimits(clang::CompilerInstance& compiler);

}  // namespace clscope::compiler
