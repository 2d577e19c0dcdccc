#include "tools/launcher/doctor/probe.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <filesystem>

#include "support/file_descriptor.h"
#include "support/paths.h"
#include "support/process.h"
#include "support/text.h"
#include "tools/launcher/child.h"
#include "tools/launcher/doctor/questions.h"

namespace clscope::launcher {

ProbeResult probeCommand(const std::vector<std::string>& command) {
  constexpr unsigned kProbeSeconds = 30;
  const FileDescriptor answer(memfd_create("answer", MFD_CLOEXEC));
  const ChildEnd end = waitForChild(startChild([&] {
    const rlimit noCore{};
    setrlimit(RLIMIT_CORE, &noCore);
    alarm(kProbeSeconds);
    dup2(FileDescriptor(open("/dev/null", O_RDONLY | O_CLOEXEC)).get(), STDIN_FILENO);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(answer.get(), stream);
    setenv("LC_ALL", "C.UTF-8", 1);
    return execute(command);
  }));

  const std::string text = readFile(fmt::format("/proc/self/fd/{}", answer.get())).value_or("");
  const std::vector<std::string_view> lines = splitLines(text);
  ProbeResult result{.lines = {lines.begin(), lines.end()}};
  if (end.signal == SIGALRM) {
    result.failure = fmt::format("it did not answer within {} seconds", kProbeSeconds);
  } else if (end.signal != 0) {
    result.failure = fmt::format("it crashed ({})", strsignal(end.signal));
  } else if (end.status != 0) {
    result.failure = lines.empty() ? fmt::format("it exited with status {}", end.status) : std::string(lines.back());
  }
  return result;
}

ProbeResult probeLibrary(const char* question, const std::string& library, const std::string& loader) {
  std::vector<std::string> command{executablePath(), kAnswerFlag, question, library};
  // A conda program takes the C++ runtime and other libraries from its environment first.
  if (const std::string prefix = condaPrefixOf(loader); !prefix.empty()) {
    const std::string_view rest = environmentVariable("LD_LIBRARY_PATH");
    command.insert(command.begin(),
                   {"env", fmt::format("LD_LIBRARY_PATH={}/lib{}{}", prefix, rest.empty() ? "" : ":", rest)});
  }
  return probeCommand(command);
}

std::string condaPrefixOf(const std::string& library) {
  const std::filesystem::path prefix = std::filesystem::path(library).parent_path().parent_path();
  return !prefix.empty() && std::filesystem::exists(prefix / "conda-meta") ? prefix : "";
}

}  // namespace clscope::launcher
