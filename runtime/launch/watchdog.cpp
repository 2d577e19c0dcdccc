#include "runtime/launch/watchdog.h"

#include <fmt/format.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <utility>
#include <vector>

#include "runtime/findings/outputs.h"
#include "runtime/findings/previews.h"
#include "runtime/launch/worker_pool.h"
#include "support/progress.h"
#include "support/terminal.h"
#include "support/text.h"

namespace clscope::runtime {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr Seconds kPollInterval{0.02};
/// Only a launch that lasts this long takes signals from the program, so that busy programs keep their own handling.
constexpr Seconds kTimeBeforeSignals{0.2};
constexpr Seconds kTimeBeforeProgress{2};
constexpr std::string_view kClearLine = "\r\x1b[K";

/// The signal that ends the running launches, or 0.
std::atomic<int> caughtSignal{0};

void catchSignal(int signal) { caughtSignal.store(signal); }

/// A signal that is held back while a long launch reports what it has found.
class HeldSignal {
 public:
  explicit HeldSignal(int signal) : signal_(signal) {}

  void take() {
    if (isHeld_) return;
    sigaction(signal_, nullptr, &programsAction_);
    // A program that handles a request to end may mean to finish its work first.
    const bool isCtrlC = signal_ == SIGINT;
    if (isCtrlC ? programsAction_.sa_handler == SIG_IGN : programsAction_.sa_handler != SIG_DFL) return;
    struct sigaction action{};
    action.sa_handler = catchSignal;
    action.sa_flags = SA_RESTART;
    sigaction(signal_, &action, nullptr);
    isHeld_ = true;
  }

  void giveBack() {
    if (!std::exchange(isHeld_, false)) return;
    // Another thread of the program may have set a handler meanwhile.
    struct sigaction found{};
    sigaction(signal_, nullptr, &found);
    if (found.sa_handler == catchSignal) sigaction(signal_, &programsAction_, nullptr);
  }

 private:
  int signal_;
  bool isHeld_ = false;
  struct sigaction programsAction_{};
};

}  // namespace

/// Never destroyed: its thread may outlive static destructors.
class Watchdog {
 public:
  static Watchdog& instance() {
    static Watchdog* current = [] {
      pthread_atfork(nullptr, nullptr, [] {
        for (HeldSignal& signal : std::exchange(current, new Watchdog)->signals_) signal.giveBack();
        caughtSignal.store(0);
      });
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
    clearProgress();
    if (!watches_.empty()) return;
    for (HeldSignal& signal : signals_) signal.giveBack();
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
      limitDelayOfEnd();
    }
  }

  /// A group that was proved to end may still take long, and whoever asked the process to end is waiting.
  void limitDelayOfEnd() {
    constexpr unsigned kMostPolls = 100;
    pollsSinceEnding_ = Watch::isProcessEnding() ? pollsSinceEnding_ + 1 : 0;
    if (pollsSinceEnding_ < kMostPolls) return;
    for (HeldSignal& signal : signals_) signal.giveBack();
    Watch::forwardInterrupt();
  }

  void inspect(Watch& watch) {
    const Seconds elapsed = std::chrono::steady_clock::now() - watch.start_;
    const std::optional<double>& timeout = settings().timeoutSeconds;
    if (timeout && elapsed.count() > *timeout) watch.execution_.interrupt();
    if (watch.execution_.kernel().options.checked && elapsed > kTimeBeforeSignals) {
      for (HeldSignal& signal : signals_) signal.take();
      if (caughtSignal.load() != 0) watch.execution_.interrupt();
    }
    previewFindings(watch.execution_.earlyFindings());
    if (elapsed <= kTimeBeforeProgress) return;
    // A launch that is being stopped is about to report in full.
    if (!watch.execution_.interrupted()) announcePreviews();
    if (&watch == watches_.front()) showProgress(watch, elapsed);
  }

  static void previewFindings(EarlyFindings& findings) {
    try {
      findings.preview();
    } catch (const std::exception& error) {
      printError(error.what());
    }
  }

  void announcePreviews() {
    const std::string lines = takeAnnouncements();
    if (lines.empty()) return;
    clearProgress();
    printFindingText([&](const Painter& /*paint*/) -> const std::string& { return lines; });
  }

  void clearProgress() {
    if (std::exchange(showsProgress_, false)) writeAll(STDERR_FILENO, kClearLine);
  }

  void showProgress(const Watch& watch, Seconds elapsed) {
    if (!Progress::isWanted()) return;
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
  std::array<HeldSignal, 3> signals_{HeldSignal(SIGINT), HeldSignal(SIGTERM), HeldSignal(SIGHUP)};
  unsigned pollsSinceEnding_ = 0;
  bool showsProgress_ = false;
  std::string progressLine_;
};

Watch::Watch(Execution& execution) : execution_(execution) { Watchdog::instance().add(*this); }

Watch::~Watch() { Watchdog::instance().remove(*this); }

void Watch::forwardInterrupt() {
  if (caughtSignal.load(std::memory_order_relaxed) == 0) return;
  if (const int signal = caughtSignal.exchange(0)) kill(getpid(), signal);
}

bool Watch::isProcessEnding() { return caughtSignal.load() == SIGTERM || caughtSignal.load() == SIGHUP; }

}  // namespace clscope::runtime
