#include "tools/launcher/child.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <system_error>

#include "support/terminal.h"

namespace clscope::launcher {
namespace {

ChildEnd endOf(int waitStatus) {
  if (WIFSIGNALED(waitStatus)) return {.signal = WTERMSIG(waitStatus)};
  return {.status = WEXITSTATUS(waitStatus)};
}

}  // namespace

pid_t startChild(const std::function<int()>& body) {
  std::fflush(nullptr);
  // An inherited SIG_IGN would discard the child's status.
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child > 0) return child;

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  try {
    _exit(body());
  } catch (const std::exception& error) {
    printError(error.what());
    _exit(EXIT_FAILURE);
  }
}

ChildEnd waitForChild(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return endOf(status);
}

std::optional<ChildEnd> pollChild(pid_t child) {
  int status = 0;
  return waitpid(child, &status, WNOHANG) == 0 ? std::nullopt : std::optional(endOf(status));
}

int execute(std::vector<std::string> program) {
  std::vector<char*> arguments;
  arguments.reserve(program.size() + 1);
  for (std::string& word : program) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execvp(arguments.front(), arguments.data());

  const int error = errno;
  std::string message = "cannot run " + program.front() + ": " + std::generic_category().message(error);
  if (program.front().ends_with(".py")) message += "; name its interpreter too, as in 'python " + program.front() + "'";
  printError(message);
  return error == ENOENT ? kNotFoundStatus : kCannotExecuteStatus;
}

ChildEnd runInForeground(const std::function<int()>& body) {
  sigset_t watched;
  sigset_t original;
  sigemptyset(&watched);
  for (const int signal : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2}) sigaddset(&watched, signal);
  sigprocmask(SIG_BLOCK, &watched, &original);

  const pid_t child = startChild([&] {
    sigprocmask(SIG_SETMASK, &original, nullptr);
    return body();
  });
  while (true) {
    if (const std::optional<ChildEnd> end = pollChild(child)) return *end;
    siginfo_t info{};
    const int signal = sigwaitinfo(&watched, &info);
    // The terminal sends its keys' signals to the child too.
    const bool isFromKeyboard = info.si_code == SI_KERNEL && signal != SIGHUP;
    if (signal > 0 && signal != SIGCHLD && !isFromKeyboard) kill(child, signal);
  }
}

int endLike(const ChildEnd& end) {
  if (end.signal == 0) return end.status;
  // A core file of the launcher would replace the program's.
  const rlimit noCore{};
  setrlimit(RLIMIT_CORE, &noCore);
  std::signal(end.signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, end.signal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(end.signal);
  return end.shellStatus();
}

}  // namespace clscope::launcher
