#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace clscope {

/// Empty when the variable is not set.
std::string_view environmentVariable(const std::string& name);

/// The root if the working folder has been removed.
std::string workingFolder();
/// Absolute, without "." and ".."; symbolic links stay.
std::string absolutePath(const std::string& path);
/// Relative to the working directory for a path under it, else unchanged.
std::string displayPath(const std::string& path);

/// Expands %p to the process id, %q{VAR} to a variable and %% to %. Throws std::invalid_argument for another use of %.
std::string expandOutputPath(std::string_view pattern);

/// $XDG_CACHE_HOME/clscope/NAME, created if need be. Nothing if it cannot be made, or is not private to this user.
std::optional<std::string> cacheFolder(std::string_view name);

/// The bytes of a file. Nothing, with errno set, if it cannot be read or is longer than `limit`.
std::optional<std::string> readFile(const std::string& path, size_t limit = size_t{64} << 20U);
/// For a file that the user wrote. Throws std::runtime_error, naming it.
std::string readTextFile(const std::string& path);

/// The descriptor for /dev/stdout or /dev/stderr. Opening one anew would give a position of its own in a file.
std::optional<int> standardStreamAt(std::string_view path);

}  // namespace clscope
