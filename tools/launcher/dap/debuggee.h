#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/file_descriptor.h"
#include "tools/launcher/child.h"

namespace clscope::launcher {

/// A program that the adapter started, with its output captured. It ends, with its children, when this object does.
class Debuggee {
 public:
  struct Command {
    std::vector<std::string> words;
    std::string folder;
    std::map<std::string, std::optional<std::string>> variables;  ///< Those with no value are removed.
  };

  struct Stream {
    const char* name = nullptr;
    FileDescriptor pipe;
    std::string unfinished;  ///< The start of a UTF-8 character.

    /// The text that has arrived, in whole characters. Does not wait. The pipe is closed at its end.
    std::string read();
  };

  explicit Debuggee(const Command& command);
  Debuggee(const Debuggee&) = delete;
  Debuggee& operator=(const Debuggee&) = delete;
  ~Debuggee();

  pid_t id() const { return id_; }
  std::vector<Stream>& streams() { return streams_; }
  /// Does not wait.
  std::optional<ChildEnd> end();
  void kill() const;

 private:
  pid_t id_ = 0;
  std::vector<Stream> streams_;
  std::optional<ChildEnd> end_;
};

}  // namespace clscope::launcher
