#include "runtime/launch/watchdog.h"

#include <fmt/format.h>
#include <pthread.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <mutex>
#include <utility>
#include <vector>

#include "runtime/launch/worker_pool.h"
#include "support/terminal.h"
#include "support/text.h"

namespace clscope::runtime {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr Seconds kPollInterval{0.02};
/// Only a launch that lasts this long takes Ctrl-C from the program, so that busy programs keep their own handling.
constexpr Seconds kTimeBeforeCtrlC{0.2};
constexpr Seconds kTimeBeforeProgress{2};
constexpr std::string_view kClearLine = "\r\x1b[K";

std::atomic<bool> sawCtrlC{false};

}  // namespace

/// Never destroyed: its thread may outlive static destructors.
class Watchdog {
 public:
  static Watchdog& instance() {
    static Watchdog* current = [] {
      pthread_atfork(nullptr, nullptr, [] { current = new Watchdog; });
      return new Watchdog;
    }();
    return *current;
  }

  void add(Watch& watch) {
    const std::scoped_lock lock(mutex_);
    watches_.push_back(&watch);
    if (!std::exchange(started_, true)) startServiceThread("clscope-watch", [this] { serve(); });
    if (std::exchange(asleep_, false)) wake_.notify_one();
  }

  void remove(Watch& watch) {
    const std::scoped_lock lock(mutex_);
    std::erase(watches_, &watch);
    if (std::exchange(showsProgress_, false)) writeAll(STDERR_FILENO, kClearLine);
    if (watches_.empty() && std::exchange(holdsCtrlC_, false)) sigaction(SIGINT, &programsAction_, nullptr);
  }

 private:
  void serve() {
    std::unique_lock lock(mutex_);
    for (;;) {
      if (watches_.empty()) {
        asleep_ = true;
        wake_.wait(lock, [this] { return !asleep_; });
      }
      wake_.wait_for(lock, kPollInterval);
      for (Watch* watch : watches_) inspect(*watch);
    }
  }

  void inspect(Watch& watch) {
    const Seconds elapsed = std::chrono::steady_clock::now() - watch.start_;
    const std::optional<double>& timeout = settings().timeoutSeconds;
    if (timeout && elapsed.count() > *timeout) watch.execution_.interrupt();
    if (watch.execution_.kernel().options.checked && elapsed > kTimeBeforeCtrlC) {
      takeCtrlC();
      if (sawCtrlC.load()) watch.execution_.interrupt();
    }
    if (elapsed > kTimeBeforeProgress && &watch == watches_.front()) showProgress(watch, elapsed);
  }

  void takeCtrlC() {
    if (holdsCtrlC_) return;
    sigaction(SIGINT, nullptr, &programsAction_);
    if (programsAction_.sa_handler == SIG_IGN) return;
    struct sigaction action{};
    action.sa_handler = [](int) { sawCtrlC.store(true); };
    action.sa_flags = SA_RESTART;
    sigaction(SIGINT, &action, nullptr);
    holdsCtrlC_ = true;
  }

  void showProgress(const Watch& watch, Seconds elapsed) {
    // A background job's output would disturb whatever the user is doing.
    if (tcgetpgrp(STDERR_FILENO) != getpgrp()) return;
    std::string line = fmt::format("{}clscope: kernel '{:.30}': {} of {} groups, {:.0f} s", kClearLine,
                                   printable(watch.execution_.kernel().info->name), watch.finishedGroups_.load(),
                                   watch.execution_.groupCount(), elapsed.count());
    if (showsProgress_ && line == progressLine_) return;
    progressLine_ = std::move(line);
    showsProgress_ = writeAll(STDERR_FILENO, progressLine_);
  }

  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Watch*> watches_;
  bool started_ = false;
  bool asleep_ = false;
  bool holdsCtrlC_ = false;
  struct sigaction programsAction_{};
  bool showsProgress_ = false;
  std::string progressLine_;
};

Watch::Watch(Execution& execution) : execution_(execution) { Watchdog::instance().add(*this); }

Watch::~Watch() { Watchdog::instance().remove(*this); }

void Watch::forwardInterrupt() {
  if (sawCtrlC.load(std::memory_order_relaxed) && sawCtrlC.exchange(false)) kill(getpid(), SIGINT);
}

}  // namespace clscope::runtime
