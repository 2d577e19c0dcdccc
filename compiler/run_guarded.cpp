#include "compiler/run_guarded.h"

#include <llvm/Support/ErrorHandling.h>

#include <cstring>
#include <mutex>

#include "support/crash_recovery.h"
#include "support/fork_safe_mutex.h"
#include "support/side_stack.h"

namespace clscope::compiler {
namespace {

constexpr size_t kStackBytes = size_t{256} << 20;

thread_local bool isGuarded = false;

void installErrorHandlers() {
  llvm::install_fatal_error_handler([](void* /*data*/, const char* reason, bool /*crashDiagnostics*/) {
    throw CompilerFailure(std::string("internal compiler error: ") + reason);
  });
  llvm::install_bad_alloc_error_handler(
      [](void* /*data*/, const char* /*reason*/, bool /*crashDiagnostics*/) { throw std::bad_alloc(); });
}

struct GuardedScope {
  GuardedScope() { isGuarded = true; }
  ~GuardedScope() { isGuarded = false; }

  /// LLVM has locks of its own, which a forked child must not find taken.
  ForkDelay forkDelay;
};

}  // namespace

void runGuarded(const std::function<void()>& work) {
  if (isGuarded) return work();
  const GuardedScope scope;
  static std::once_flag installed;
  std::call_once(installed, installErrorHandlers);

  int signal = 0;
  runOnSideStack(kStackBytes, [&] { signal = runCatchingCrashes(work); });
  if (signal != 0) throw CompilerFailure(std::string("internal compiler error: ") + strsignal(signal));
}

void destroyGuarded(const std::function<void()>& destroy) noexcept {
  try {
    runGuarded(destroy);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): what is left is only a leak.
  }
}

}  // namespace clscope::compiler
