#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "compiler/prepared_kernel.h"

namespace llvm {
class Module;
}

namespace clscope::compiler {

/// `void (i32 PointKind)`, without a body.
inline constexpr const char* kStatementMarker = "__clscope_statement";

/// The line of the user's file that a place in the program came from. Adjacent string literals put several into one of
/// the program's.
using UsersLine = std::function<unsigned(const SourceLocation&)>;

/// prepareKernel with PrepareOptions::debuggable, after markStatements.
std::shared_ptr<PreparedKernel> prepareMarkedKernel(std::shared_ptr<const Program> program, const KernelInfo& info,
                                                    const UsersLine& usersLine);

/// Marks the points at which the debugger can stop a work-item.
///
/// Input:  the user's functions as Clang made them, before any is inlined.
/// Output: a call of kStatementMarker at each point, with the point's debug location. Every turn of every loop passes
///         one. The result of each call of a user's function is kept in a variable named kReturnedValue.
void markStatements(llvm::Module& module, std::span<const SourceFile> sources, const UsersLine& usersLine);

struct CodeLine {
  SourceLocation location;
  std::string function;
};

/// The first code of each line that has any, in every function of the program.
std::vector<CodeLine> linesWithCode(const Program& program, const UsersLine& usersLine);

/// The text from a location to the end of its file; empty if there is no such place.
std::string_view textFrom(std::span<const SourceFile> sources, const SourceLocation& location);

}  // namespace clscope::compiler
