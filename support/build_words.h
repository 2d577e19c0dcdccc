#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clscope {

/// The words of OpenCL build options. Double quotes group, and a backslash protects a double quote or a space. Single
/// quotes stay, for -DC='x'.
std::vector<std::string> splitBuildOptions(std::string_view text);

/// The values of a flag such as "-I", whether or not a space follows it.
std::vector<std::string> valuesOfBuildFlag(std::string_view options, std::string_view flag);

}  // namespace clscope
