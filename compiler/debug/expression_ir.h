#pragma once

#include "compiler/debug/expression.h"

namespace clscope::compiler {

/// The variables of the statements that surround an expression in the program's text.
namespace probe {
inline constexpr const char* kBegin = "__clscope_begin";
inline constexpr const char* kType = "__clscope_type";  ///< A pointer to the expression's type.
inline constexpr const char* kValue = "__clscope_value";
inline constexpr const char* kEnd = "__clscope_end";
}  // namespace probe

/// Moves the code between probe::kBegin and probe::kEnd into a function of its own, binds the variables around it to
/// those that `kernel` has at `place`, and sets the expression's type.
void extractExpression(llvm::Module& module, const DebugKernel& kernel, PlaceId place, Expression& expression);

/// Makes the expression's kernel from the program that holds that function.
void prepareExpression(std::shared_ptr<const Program> program, const DebugKernel& kernel, Expression& expression);

}  // namespace clscope::compiler
