#include "support/crash_recovery.h"

#include <array>
#include <csetjmp>
#include <csignal>
#include <mutex>
#include <utility>

namespace clscope {
namespace {

constexpr std::array kFaults{SIGSEGV, SIGBUS, SIGILL, SIGFPE};

// Set on every thread that runs such work, so the handler never has to allocate it there.
thread_local sigjmp_buf* recoveryPoint = nullptr;

std::mutex handlersMutex;
unsigned threadsAtWork = 0;
std::array<struct sigaction, NSIG> programsActions;

void passToProgram(int signal, siginfo_t* info, void* context) {
  const struct sigaction& action = programsActions[signal];
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    sigaction(signal, &action, nullptr);
    raise(signal);
  } else if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(signal, info, context);
  } else {
    action.sa_handler(signal);
  }
}

void onFault(int signal, siginfo_t* info, void* context) {
  const bool wasSent = info->si_code <= 0;
  if (recoveryPoint != nullptr && !wasSent) siglongjmp(*recoveryPoint, signal);
  passToProgram(signal, info, context);
}

bool isSame(const struct sigaction& first, const struct sigaction& second) {
  for (int signal = 1; signal < NSIG; ++signal) {
    if (sigismember(&first.sa_mask, signal) != sigismember(&second.sa_mask, signal)) return false;
  }
  return first.sa_sigaction == second.sa_sigaction && first.sa_flags == second.sa_flags;
}

void takeFaults() {
  const std::lock_guard lock(handlersMutex);
  if (threadsAtWork++ != 0) return;
  struct sigaction ours{};
  ours.sa_sigaction = onFault;
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : kFaults) {
    struct sigaction found{};
    sigaction(signal, nullptr, &found);
    // Another library may have saved our handler, and put it back since.
    // A thread may still be in our handler from the last time, reading the program's action.
    if (found.sa_sigaction != onFault && !isSame(found, programsActions[signal])) programsActions[signal] = found;
    sigaction(signal, &ours, nullptr);
  }
}

void returnFaults() {
  const std::lock_guard lock(handlersMutex);
  if (--threadsAtWork != 0) return;
  for (const int signal : kFaults) {
    struct sigaction found{};
    sigaction(signal, nullptr, &found);
    if (found.sa_sigaction == onFault) sigaction(signal, &programsActions[signal], nullptr);
  }
}

class RecoveryScope {
 public:
  explicit RecoveryScope(sigjmp_buf& point) : outerPoint_(std::exchange(recoveryPoint, &point)) {
    const stack_t ours{.ss_sp = handlerStack_.data(), .ss_size = handlerStack_.size()};
    sigaltstack(&ours, &outerStack_);
    takeFaults();
  }
  RecoveryScope(const RecoveryScope&) = delete;
  RecoveryScope& operator=(const RecoveryScope&) = delete;

  ~RecoveryScope() {
    returnFaults();
    sigaltstack(&outerStack_, nullptr);
    recoveryPoint = outerPoint_;
  }

 private:
  sigjmp_buf* outerPoint_;
  stack_t outerStack_{};
  /// The handler cannot run on a stack that has overflowed.
  std::array<std::byte, size_t{256} << 10> handlerStack_;
};

}  // namespace

int runCatchingCrashes(const std::function<void()>& work) {
  sigjmp_buf point;
  const RecoveryScope scope(point);
  const int signal = sigsetjmp(point, /*savemask=*/1);
  if (signal == 0) work();
  return signal;
}

}  // namespace clscope
