#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/file_descriptor.h"

namespace clscope {

/// Names the socket of `clscope dap` in the environment of the program that it debugs.
inline constexpr const char* kDapSocketVariable = "CLSCOPE_DAP_SOCKET";

/// Cuts a stream of bytes into the messages of the Debug Adapter Protocol.
class DapReader {
 public:
  /// Reads once, waiting if nothing has arrived. False at the end of the stream.
  bool fill(int descriptor);
  /// The body of the next message, once it is whole. Throws std::runtime_error for a bad header.
  std::optional<std::string> take();

 private:
  std::string pending_;
};

bool writeDapMessage(int descriptor, std::string_view body);

/// A Unix socket, between `clscope dap` and the debugged process. These give no descriptor, with errno set, on failure.
FileDescriptor listenAt(const std::string& path);
FileDescriptor connectTo(const std::string& path);

}  // namespace clscope
