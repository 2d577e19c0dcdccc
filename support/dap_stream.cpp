#include "support/dap_stream.h"

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <stdexcept>

#include "support/parse_number.h"
#include "support/terminal.h"
#include "support/text.h"

namespace clscope {
namespace {

constexpr size_t kMaxHeaderBytes = 1024;
constexpr size_t kMaxBodyBytes = size_t{16} << 20U;

size_t contentLength(std::string_view header) {
  constexpr std::string_view kField = "Content-Length:";
  for (const std::string_view line : splitLines(header)) {
    if (!line.starts_with(kField)) continue;
    const std::optional<size_t> length = parseNumber<size_t>(trim(line.substr(kField.size())));
    if (length && *length <= kMaxBodyBytes) return *length;
  }
  throw std::runtime_error(fmt::format("a DAP message needs a Content-Length of at most {}", kMaxBodyBytes));
}

FileDescriptor openSocket(const std::string& path, int (*attach)(int, const sockaddr*, socklen_t)) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.size() >= sizeof address.sun_path) {
    errno = ENAMETOOLONG;
    return {};
  }
  path.copy(address.sun_path, path.size());
  FileDescriptor endpoint(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (attach(endpoint.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return {};
  return endpoint;
}

}  // namespace

bool DapReader::fill(int descriptor) {
  std::array<char, 16384> block{};
  const ssize_t count = read(descriptor, block.data(), block.size());
  if (count > 0) pending_.append(block.data(), static_cast<size_t>(count));
  return count > 0 || (count < 0 && errno == EINTR);
}

std::optional<std::string> DapReader::take() {
  constexpr std::string_view kHeaderEnd = "\r\n\r\n";
  const size_t headerSize = std::string_view(pending_).substr(0, kMaxHeaderBytes).find(kHeaderEnd);
  if (headerSize == std::string_view::npos) {
    if (pending_.size() >= kMaxHeaderBytes) throw std::runtime_error("the input is not the Debug Adapter Protocol");
    return std::nullopt;
  }
  const size_t start = headerSize + kHeaderEnd.size();
  const size_t length = contentLength(std::string_view(pending_).substr(0, headerSize));
  if (pending_.size() < start + length) return std::nullopt;
  std::string body = pending_.substr(start, length);
  pending_.erase(0, start + length);
  return body;
}

bool writeDapMessage(int descriptor, std::string_view body) {
  return writeAll(descriptor, fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body));
}

FileDescriptor listenAt(const std::string& path) {
  FileDescriptor listener = openSocket(path, bind);
  if (!listener || listen(listener.get(), SOMAXCONN) != 0) return {};
  return listener;
}

FileDescriptor connectTo(const std::string& path) { return openSocket(path, connect); }

}  // namespace clscope
