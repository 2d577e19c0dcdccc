#pragma once

#include <string>
#include <string_view>

namespace clscope::compiler {

/// The text to compile for a source as a program hands it over. Lines keep their numbers.
std::string mainText(std::string_view source);

}  // namespace clscope::compiler
