#include "support/paths.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <system_error>
#include <vector>

#include "support/file_descriptor.h"

namespace clscope {
namespace {

namespace fs = std::filesystem;

/// Machine code is loaded from the cache, so nobody else may be able to write there.
bool makePrivateFolder(const fs::path& folder) {
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status{};
  if (stat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid()) return false;
  return (status.st_mode & (S_IRWXG | S_IRWXO)) == 0 || chmod(folder.c_str(), status.st_mode & S_IRWXU) == 0;
}

}  // namespace

std::string_view environmentVariable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

std::string workingFolder() {
  std::error_code error;
  const fs::path folder = fs::current_path(error);
  return error ? "/" : folder.string();
}

std::string absolutePath(const std::string& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error);
  return error ? path : absolute.lexically_normal().string();
}

std::string displayPath(const std::string& path) {
  std::error_code error;
  const fs::path relative = fs::path(path).lexically_normal().lexically_relative(fs::current_path(error));
  return error || relative.empty() || *relative.begin() == ".." ? path : relative.string();
}

std::string expandOutputPath(std::string_view pattern) {
  std::string path;
  for (std::string_view rest = pattern; !rest.empty();) {
    size_t length = 2;
    if (!rest.starts_with('%')) {
      path += rest.front();
      length = 1;
    } else if (rest.starts_with("%%")) {
      path += '%';
    } else if (rest.starts_with("%p")) {
      path += std::to_string(getpid());
    } else if (const size_t close = rest.find('}'); rest.starts_with("%q{") && close != std::string_view::npos) {
      path += environmentVariable(std::string(rest.substr(3, close - 3)));
      length = close + 1;
    } else {
      throw std::invalid_argument("in '" + std::string(pattern) + "', % must be followed by p, q{VAR} or %");
    }
    rest.remove_prefix(length);
  }
  return path;
}

std::optional<std::string> cacheFolder(std::string_view name) {
  fs::path base = environmentVariable("XDG_CACHE_HOME");
  if (!base.is_absolute()) base = fs::path(environmentVariable("HOME")) / ".cache";
  if (!base.is_absolute()) return std::nullopt;

  std::error_code error;
  fs::create_directories(base, error);
  const fs::path folder = base / "clscope" / name;
  if (!makePrivateFolder(base / "clscope") || !makePrivateFolder(folder)) return std::nullopt;
  return folder.string();
}

std::optional<std::string> readFile(const std::string& path, size_t limit) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return std::nullopt;

  std::string bytes;
  std::vector<char> block(16384);
  while (bytes.size() <= limit) {
    const ssize_t count = read(file.get(), block.data(), block.size());
    if (count == 0) return bytes;
    if (count < 0 && errno != EINTR) return std::nullopt;
    if (count > 0) bytes.append(block.data(), static_cast<size_t>(count));
  }
  errno = EFBIG;
  return std::nullopt;
}

std::string readTextFile(const std::string& path) {
  std::optional<std::string> text = readFile(path);
  if (!text) throw std::system_error(errno, std::generic_category(), "cannot read " + path);
  if (const size_t nul = text->find('\0'); nul != std::string::npos) {
    const auto line = 1 + std::ranges::count(std::string_view(*text).substr(0, nul), '\n');
    throw std::runtime_error(displayPath(path) + ":" + std::to_string(line) +
                             ": the file holds NUL bytes, as UTF-16 does; save it as UTF-8");
  }
  return std::move(*text);
}

std::optional<int> standardStreamAt(std::string_view path) {
  if (path == "/dev/stdout") return STDOUT_FILENO;
  return path == "/dev/stderr" ? std::optional(STDERR_FILENO) : std::nullopt;
}

}  // namespace clscope
