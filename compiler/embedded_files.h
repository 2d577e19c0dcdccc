// Files that are part of the library, so that it needs neither Clang nor libclc where it runs.
#pragma once

#include <string_view>

namespace clscope::compiler {

/// Clang's opencl-c-base.h. A zero byte follows it.
std::string_view embeddedBaseHeader();

/// The built-in functions: many small bitcode modules, one after another.
std::string_view embeddedBuiltins();

/// A line for each built-in function: its symbol, then the offset and size of its module in embeddedBuiltins().
std::string_view embeddedBuiltinIndex();

}  // namespace clscope::compiler
