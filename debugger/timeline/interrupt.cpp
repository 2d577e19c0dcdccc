#include "debugger/timeline/interrupt.h"

#include <atomic>

namespace clscope::debugger {
namespace {

std::atomic<bool> pending{false};
std::atomic<runtime::Execution*> running{nullptr};
std::atomic<int> requestsUnderWay{0};

}  // namespace

InterruptHandler::InterruptHandler() {
  // Without SA_RESTART, so that Ctrl-C also ends the wait for a command.
  struct sigaction action{};
  action.sa_handler = [](int) { requestInterrupt(); };
  sigaction(SIGINT, &action, &programsAction_);
}

InterruptHandler::~InterruptHandler() { sigaction(SIGINT, &programsAction_, nullptr); }

void requestInterrupt() {
  ++requestsUnderWay;
  pending = true;
  if (runtime::Execution* execution = running) execution->interrupt();
  --requestsUnderWay;
}

bool interruptPending() { return pending.load(std::memory_order_relaxed); }

void clearInterrupt() { pending = false; }

void throwIfInterrupted() {
  if (interruptPending() && pending.exchange(false)) throw Interrupted();
}

void setInterruptible(runtime::Execution* execution) {
  running = execution;
  // A handler on another thread may still hold the previous one.
  while (requestsUnderWay != 0) {
  }
  if (execution != nullptr && pending) execution->interrupt();
}

}  // namespace clscope::debugger
