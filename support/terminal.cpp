#include "support/terminal.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <ctime>

#include "support/paths.h"
#include "support/settings.h"
#include "support/text.h"

namespace clscope {
namespace {

/// While it lives, a write to a closed pipe fails with EPIPE instead of ending the user's process.
class PipeSignalBlock {
 public:
  PipeSignalBlock() {
    sigemptyset(&pipeSignal_);
    sigaddset(&pipeSignal_, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &pipeSignal_, &previous_);
  }
  PipeSignalBlock(const PipeSignalBlock&) = delete;
  PipeSignalBlock& operator=(const PipeSignalBlock&) = delete;

  ~PipeSignalBlock() {
    const int error = errno;
    const timespec noWait{};
    if (error == EPIPE) sigtimedwait(&pipeSignal_, nullptr, &noWait);
    pthread_sigmask(SIG_SETMASK, &previous_, nullptr);
    errno = error;
  }

 private:
  sigset_t pipeSignal_{};
  sigset_t previous_{};
};

void printNotice(std::string_view label, std::string_view message) {
  writeAll(STDERR_FILENO, fmt::format("clscope: {}: {}\n", label, printableLines(message)));
}

}  // namespace

Painter Painter::forStream(int descriptor) {
  const bool suitsColor =
      isatty(descriptor) != 0 && environmentVariable("NO_COLOR").empty() && environmentVariable("TERM") != "dumb";
  Painter painter;
  painter.enabled_ = settings().color == ColorChoice::Auto ? suitsColor : settings().color == ColorChoice::Always;
  return painter;
}

std::string Painter::operator()(Style style, std::string_view text) const {
  // In the order of Style.
  constexpr std::array kCodes{"1", "2", "1;31", "32", "33", "34", "35", "36"};
  if (!enabled_ || text.empty()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes[static_cast<size_t>(style)], text);
}

bool writeAll(int descriptor, std::string_view text) {
  const PipeSignalBlock block;
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) text.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

void printError(std::string_view message) { printNotice("error", message); }

void printWarning(std::string_view message) { printNotice("warning", message); }

}  // namespace clscope
