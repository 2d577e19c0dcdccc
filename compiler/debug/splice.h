#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace clscope::compiler {

/// The text with `statements` put before the statement that holds the byte at `offset`, where they see the same
/// variables, types and macros. No line changes its number. Nothing if the byte is not inside a function's braces, as
/// happens when a macro defines the function.
std::optional<std::string> spliceBefore(std::string_view text, size_t offset, std::string_view statements);

}  // namespace clscope::compiler
