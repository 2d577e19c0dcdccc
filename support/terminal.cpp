#include "support/terminal.h"

#include <fmt/core.h>
#include <poll.h>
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

/// While it lives, a write to a closed pipe or past the limit on a file's size fails instead of ending the process.
class WriteSignalBlock {
 public:
  WriteSignalBlock() {
    sigemptyset(&signals_);
    for (const int signal : {SIGPIPE, SIGXFSZ}) sigaddset(&signals_, signal);
    pthread_sigmask(SIG_BLOCK, &signals_, &previous_);
  }
  WriteSignalBlock(const WriteSignalBlock&) = delete;
  WriteSignalBlock& operator=(const WriteSignalBlock&) = delete;

  ~WriteSignalBlock() {
    const int error = errno;
    const timespec noWait{};
    if (error == EPIPE || error == EFBIG) sigtimedwait(&signals_, nullptr, &noWait);
    pthread_sigmask(SIG_SETMASK, &previous_, nullptr);
    errno = error;
  }

 private:
  sigset_t signals_{};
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
  const WriteSignalBlock block;
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written < 0 && errno == EAGAIN) {
      // Some programs and terminals leave their streams non-blocking.
      pollfd stream{.fd = descriptor, .events = POLLOUT};
      poll(&stream, 1, -1);
    } else if (written < 0 && errno != EINTR) {
      return false;
    }
    if (written > 0) text.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

void printError(std::string_view message) { printNotice("error", message); }

void printWarning(std::string_view message) { printNotice("warning", message); }

}  // namespace clscope
