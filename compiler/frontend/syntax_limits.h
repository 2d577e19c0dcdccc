#pragma once

#include <string>

namespace clang {
class CompilerInstance;
class DiagnosticsEngine;
class SourceLocation;
}  // namespace clang

namespace clscope::compiler {

/// Ends the parse with an error once a statement is too long, the nesting too deep, or the text too large.
/// Clang recurses over the syntax, and would overflow any stack. Throws CompilerFailure from within the preprocessor.
void enforceSyntaxLimits(clang::CompilerInstance& compiler);

/// Reports a fatal error. Under enforceSyntaxLimits, the parser gets no token after one.
void endParse(clang::DiagnosticsEngine& diagnostics, clang::SourceLocation place, const std::string& message);

}  // namespace clscope::compiler
