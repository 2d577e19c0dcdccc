#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace clscope::launcher {

inline constexpr int kCannotExecuteStatus = 126;
inline constexpr int kNotFoundStatus = 127;

struct ChildEnd {
  int status = 0;
  int signal = 0;  ///< The signal that ended it, if one did.

  bool succeeded() const { return status == 0 && signal == 0; }
  /// As a shell gives it.
  int shellStatus() const { return signal != 0 ? 128 + signal : status; }
};

/// Runs `body` in a child process, which exits with its result and does not outlive this one.
pid_t startChild(const std::function<int()>& body);
ChildEnd waitForChild(pid_t child);
/// Nothing while the child is running.
std::optional<ChildEnd> pollChild(pid_t child);

/// Becomes the program. If that fails, says why and returns the status that a shell would give.
int execute(std::vector<std::string> program);

/// Runs `body` in a child on this process's terminal and streams, passing on the signals that are sent to this process.
ChildEnd runInForeground(const std::function<int()>& body);

/// Ends this process by the child's signal, or returns the child's status.
int endLike(const ChildEnd& end);

}  // namespace clscope::launcher
