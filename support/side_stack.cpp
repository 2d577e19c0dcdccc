#include "support/side_stack.h"

#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <cstdint>
#include <exception>
#include <new>
#include <span>
#include <utility>

namespace clscope {
namespace {

constexpr size_t kGuardBytes = size_t{1} << 20;

using Stack = std::span<std::byte>;

Stack mapStack(size_t bytes) {
  void* start =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  mprotect(start, kGuardBytes, PROT_NONE);
  // A huge page would have to be cleared whole, for the few kilobytes that most work needs.
  madvise(start, bytes, MADV_NOHUGEPAGE);
  return {static_cast<std::byte*>(start), bytes};
}

/// Empty if the system does not say.
Stack threadsOwnStack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* start = nullptr;
  size_t bytes = 0;
  pthread_attr_getstack(&attributes, &start, &bytes);
  pthread_attr_destroy(&attributes);
  return {static_cast<std::byte*>(start), bytes};
}

struct Job {
  const std::function<void()>& work;
  Stack stack;
  std::exception_ptr failure;
  ucontext_t caller;
};

thread_local Job* currentJob = nullptr;

void runCurrentJob() {
  try {
    currentJob->work();
  } catch (...) {
    currentJob->failure = std::current_exception();
  }
}

}  // namespace

void runOnSideStack(size_t bytes, const std::function<void()>& work) {
  Job job{work, mapStack(bytes)};
  ucontext_t callee;
  getcontext(&callee);
  callee.uc_stack = {.ss_sp = job.stack.data(), .ss_size = bytes};
  callee.uc_link = &job.caller;
  makecontext(&callee, runCurrentJob, 0);
  Job* outer = std::exchange(currentJob, &job);
  swapcontext(&job.caller, &callee);
  currentJob = outer;
  munmap(job.stack.data(), bytes);
  if (job.failure) std::rethrow_exception(job.failure);
}

bool hasEnoughStack() {
  thread_local const Stack own = threadsOwnStack();
  const Stack stack = currentJob != nullptr ? currentJob->stack : own;
  // On a coroutine of the program's, the position lies outside the stack that we know.
  const auto left = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - reinterpret_cast<uintptr_t>(stack.data());
  return left >= kEnoughStackBytes && left < stack.size();
}

}  // namespace clscope
