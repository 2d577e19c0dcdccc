#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "support/file_descriptor.h"

namespace clscope::debugger {

using Json = nlohmann::json;

/// The link to `clscope dap`. A thread of its own reads it, so that `pause` can interrupt a running kernel. It must
/// live as long as the process.
class Connection {
 public:
  explicit Connection(const std::string& socketPath);

  /// False once the adapter has gone, and in a forked child.
  bool isOpen();
  /// Gives nothing once the connection is closed or, unless it is to `wait`, if no request has arrived.
  std::optional<Json> nextRequest(bool wait);

  /// These send nothing for a request without a number, which the adapter has answered already.
  void respond(const Json& request, const Json& body);
  void refuse(const Json& request, const std::string& reason);
  void sendEvent(const char* name, const Json& body);

 private:
  void receive();
  void answer(const Json& request, Json response);
  void send(const Json& message);

  FileDescriptor socket_;
  pid_t process_ = getpid();
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<Json> requests_;
  bool isClosed_ = false;
};

}  // namespace clscope::debugger
