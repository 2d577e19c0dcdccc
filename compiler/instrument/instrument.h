#pragma once

#include "compiler/prepared_kernel.h"

namespace clscope::compiler {

/// Metadata for an access to the checks' own memory.
inline constexpr const char* kBookkeepingTag = "clscope.shadow";
/// Metadata for a store that may update the record of which bits of a buffer or an image are written.
inline constexpr const char* kWrittenShadowTag = "clscope.written";
/// In debuggable code, a private variable and its record of written bits have the same node as this metadata.
inline constexpr const char* kShadowPairTag = "clscope.shadow.pair";

/// Adds the checks that kernel.options asks for, and sets kernel.checks.
///
/// Input:  abi::kEntry loads the arguments from the launch block and holds the user's code, inlined and unoptimised.
///         Built-ins are linked and still called. Local and program-scope variables are still LLVM globals.
/// Output: the same, checked. The pass may add fields to kernel.layout, and may leave calls to built-ins that are
///         only declared.
void instrument(PreparedKernel& kernel);

}  // namespace clscope::compiler
