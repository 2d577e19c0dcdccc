#include "runtime/launch/worker_pool.h"

#include <immintrin.h>
#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <thread>

#include "support/settings.h"
#include "support/side_stack.h"

namespace clscope::runtime {
namespace {

/// Waking a sleeping thread takes longer than many launches, so a thread spins this long before it sleeps.
constexpr std::chrono::microseconds kSpinTime{200};

template <typename T>
T awaitChange(const std::atomic<T>& value, T old) {
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  for (unsigned spins = 1; value.load(std::memory_order_acquire) == old; ++spins) {
    _mm_pause();
    if (spins % 64 == 0 && std::chrono::steady_clock::now() > deadline) value.wait(old);
  }
  return value.load(std::memory_order_acquire);
}

/// Never destroyed: its threads may outlive static destructors.
class Pool {
 public:
  void run(const std::function<void(unsigned)>& job) {
    if (busy_.exchange(true, std::memory_order_acquire)) return job(0);
    if (!started_) startThreads();
    job_ = &job;
    helpers_.store(kOpen, std::memory_order_release);
    generation_.fetch_add(1);
    generation_.notify_all();
    job(0);
    for (uint32_t left = helpers_.fetch_sub(kOpen) - kOpen; left != 0;) left = awaitChange(helpers_, left);
    busy_.store(false, std::memory_order_release);
  }

 private:
  static constexpr uint32_t kOpen = 1U << 31;

  void startThreads() {
    started_ = true;
    for (unsigned index = 1; index < workerCount(); ++index) {
      startServiceThread("clscope-worker", [this, index] { serve(index); });
    }
  }

  void serve(unsigned index) {
    for (uint32_t seen = 0;;) {
      seen = awaitChange(generation_, seen);
      if (!join()) continue;
      (*job_)(index);
      if (helpers_.fetch_sub(1) == 1) helpers_.notify_one();
    }
  }

  bool join() {
    uint32_t helpers = helpers_.load();
    while ((helpers & kOpen) != 0) {
      if (helpers_.compare_exchange_weak(helpers, helpers + 1)) return true;
    }
    return false;
  }

  std::atomic<bool> busy_{false};
  bool started_ = false;
  const std::function<void(unsigned)>* job_ = nullptr;
  std::atomic<uint32_t> generation_{0};
  std::atomic<uint32_t> helpers_{0};  ///< How many threads are in the job, plus kOpen while more may join.
};

Pool& pool() {
  static Pool* current = [] {
    // A forked child has none of the parent's threads.
    pthread_atfork(nullptr, nullptr, [] { current = new Pool; });
    return new Pool;
  }();
  return *current;
}

}  // namespace

bool startServiceThread(const char* name, std::function<void()> body) {
  // The host's signal handlers expect its own threads. Faults still go to the thread that caused them.
  sigset_t blocked;
  sigset_t previous;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_BLOCK, &blocked, &previous);
  bool started = true;
  try {
    std::thread thread([body = std::move(body)] { runWithEnoughStack(body); });
    pthread_setname_np(thread.native_handle(), name);
    thread.detach();
  } catch (const std::system_error&) {
    started = false;
  }
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  return started;
}

unsigned workerCount() {
  static const unsigned count = [] {
    if (settings().threads != 0) return settings().threads;
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? static_cast<unsigned>(CPU_COUNT(&allowed))
                                                               : std::max(1U, std::thread::hardware_concurrency());
  }();
  return count;
}

void shareJob(const std::function<void(unsigned)>& job) {
  if (workerCount() == 1) return job(0);
  pool().run(job);
}

void parallelFor(uint64_t count, uint64_t grain, const std::function<void(unsigned, uint64_t, uint64_t)>& work) {
  if (count <= grain) return work(0, 0, count);
  std::atomic<uint64_t> next{0};
  // Pieces shrink as the work runs out, so that the threads end together.
  const uint64_t shares = uint64_t{4} * workerCount();
  shareJob([&](unsigned worker) {
    for (uint64_t begin = next.load(std::memory_order_relaxed); begin < count;) {
      const uint64_t end = std::min(count, begin + std::max(grain, (count - begin) / shares));
      if (!next.compare_exchange_weak(begin, end, std::memory_order_relaxed)) continue;
      work(worker, begin, end);
      begin = next.load(std::memory_order_relaxed);
    }
  });
}

}  // namespace clscope::runtime
