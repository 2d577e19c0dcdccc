#include "tools/launcher/dap/debuggee.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <csignal>
#include <filesystem>
#include <system_error>

namespace clscope::launcher {
namespace {

/// The length of `text` without a last character of which bytes are missing.
size_t wholeLength(std::string_view text) {
  for (size_t tail = 1; tail <= 3 && tail <= text.size(); ++tail) {
    const auto length = static_cast<size_t>(std::countl_one(static_cast<unsigned char>(text[text.size() - tail])));
    if (length != 1) return length > tail ? text.size() - tail : text.size();
  }
  return text.size();
}

int becomeProgram(const Debuggee::Command& command) {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  // With a session of its own, it cannot take the terminal that the editor may be running on.
  setsid();
  dup2(FileDescriptor(open("/dev/null", O_RDONLY | O_CLOEXEC)).get(), STDIN_FILENO);
  if (!command.folder.empty()) std::filesystem::current_path(command.folder);
  for (const auto& [name, value] : command.variables) {
    if (value) {
      setenv(name.c_str(), value->c_str(), 1);
    } else {
      unsetenv(name.c_str());
    }
  }
  return execute(command.words);
}

}  // namespace

std::string Debuggee::Stream::read() {
  std::array<char, 65536> block{};
  const ssize_t count = ::read(pipe.get(), block.data(), block.size());
  if (count == 0) pipe = {};
  if (count > 0) unfinished.append(block.data(), static_cast<size_t>(count));
  std::string text = unfinished.substr(0, pipe ? wholeLength(unfinished) : unfinished.size());
  unfinished.erase(0, text.size());
  return text;
}

Debuggee::Debuggee(const Command& command) {
  std::vector<FileDescriptor> writeEnds;
  for (const char* name : {"stdout", "stderr"}) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "no pipe");
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    streams_.push_back({name, FileDescriptor(ends[0])});
    writeEnds.emplace_back(ends[1]);
  }
  id_ = startChild([&] {
    dup2(writeEnds[0].get(), STDOUT_FILENO);
    dup2(writeEnds[1].get(), STDERR_FILENO);
    return becomeProgram(command);
  });
}

Debuggee::~Debuggee() {
  if (end_) return;
  kill();
  waitForChild(id_);
}

std::optional<ChildEnd> Debuggee::end() {
  if (!end_) end_ = pollChild(id_);
  return end_;
}

void Debuggee::kill() const {
  // Its process group does not exist until it has called setsid.
  if (!end_ && ::kill(-id_, SIGKILL) != 0) ::kill(id_, SIGKILL);
}

}  // namespace clscope::launcher
