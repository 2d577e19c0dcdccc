#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clscope::compiler {

/// The options of clBuildProgram or clCompileProgram.
struct CompileOptions {
  std::vector<std::string> clangArguments;
  std::vector<std::string> includeDirectories;
};

struct LinkOptions {
  bool createLibrary = false;
};

/// Each refuses an invalid option by giving nothing and saying why in `log`.
std::optional<CompileOptions> parseCompileOptions(std::string_view text, std::string& log);
std::optional<LinkOptions> parseLinkOptions(std::string_view text, std::string& log);

}  // namespace clscope::compiler
