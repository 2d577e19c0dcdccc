#include "compiler/run_guarded.h"

#include <llvm/Support/ErrorHandling.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <mutex>
#include <stdexcept>

namespace clscope::compiler {
namespace {

constexpr size_t kStackBytes = size_t{256} << 20;
constexpr size_t kGuardBytes = size_t{1} << 20;

struct Job {
  const std::function<void()>& work;
  std::exception_ptr failure;
};

thread_local Job* currentJob = nullptr;

void runCurrentJob() {
  try {
    currentJob->work();
  } catch (...) {
    currentJob->failure = std::current_exception();
  }
}

void throwFatalError(void* /*data*/, const char* reason, bool /*crashDiagnostics*/) {
  throw std::runtime_error(std::string("LLVM failed: ") + reason);
}

}  // namespace

void runGuarded(const std::function<void()>& work) {
  if (currentJob != nullptr) return work();
  static std::once_flag installed;
  std::call_once(installed, llvm::install_fatal_error_handler, throwFatalError, nullptr);

  void* stack = mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (stack == MAP_FAILED) throw std::bad_alloc();
  mprotect(stack, kGuardBytes, PROT_NONE);
  // A huge page would have to be cleared whole, for the few kilobytes that most work needs.
  madvise(stack, kStackBytes, MADV_NOHUGEPAGE);

  Job job{work};
  ucontext_t caller;
  ucontext_t callee;
  getcontext(&callee);
  callee.uc_stack = {.ss_sp = stack, .ss_size = kStackBytes};
  callee.uc_link = &caller;
  makecontext(&callee, runCurrentJob, 0);
  currentJob = &job;
  swapcontext(&caller, &callee);
  currentJob = nullptr;
  munmap(stack, kStackBytes);
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace clscope::compiler
