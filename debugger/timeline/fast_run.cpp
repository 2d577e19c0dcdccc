#include "debugger/timeline/fast_run.h"

#include <algorithm>
#include <condition_variable>

#include "compiler/debug/hooks.h"
#include "interpreter/bytecode.h"
#include "runtime/checks/launch_checks.h"

namespace clscope::debugger {

std::vector<abi::HostFunction> FastRun::hooks() {
  namespace hook = compiler::hook;
  using Bytes = std::byte*;
  return {
      hostFunction(
          hook::kPoint, +[](FastRun* self) { self->raise(); }),
      hostFunction(
          hook::kRead,
          +[](FastRun* self, uint64_t /*place*/, Bytes at, size_t size) { self->watch(&Alarm::reads, at, size); }),
      hostFunction(
          hook::kWrite,
          +[](FastRun* self, uint64_t /*place*/, Bytes at, size_t size) {
            self->stage_.saveIfGlobal({at, size}, self->log_);
            self->watch(&Alarm::writes, at, size);
          }),
      hostFunction(
          hook::kShadowWrite,
          +[](FastRun* self, Bytes at, size_t size) { self->stage_.saveIfGlobalShadow({at, size}, self->log_); }),
      hostFunction(
          hook::kChecked,
          +[](FastRun* self) {
            const std::optional<size_t> known = self->patience_.knownProblems;
            if (known && self->worker_.checks().problemCount() > *known) self->interruptSoon();
          }),
      hostFunction(
          hook::kGuard, +[](FastRun* self, Bytes /*base*/, Bytes at, size_t size) { return self->guard(at, size); }),
      hostFunction(
          hook::kDivide,
          +[](FastRun* self, uint64_t isZero) {
            if (isZero != 0) self->raise();
          }),
  };
}

bool FastRun::run(const compiler::CompiledKernel& code, uint64_t group) {
  // The interpreter starts from zeros too, so that a kernel that reads unwritten memory does the same in both.
  std::ranges::fill(worker_.localMemory(), std::byte{});
  stage_.setContext(worker_.groupBlock(), this);
  worker_.runGroups(code, group, group + 1);
  timer_ = {};
  return raised_;
}

void FastRun::raise() {
  if (alarm_ == nullptr) return;
  raised_ = true;
  if (patience_.givesUpAfterAlarm) interruptSoon();
}

void FastRun::watch(std::vector<Address> Alarm::* watched, const std::byte* address, size_t size) {
  if (alarm_ == nullptr) return;
  for (const Address& each : alarm_->*watched) {
    const std::byte* origin = each.space == Address::Space::Local ? worker_.localMemory().data() : nullptr;
    if (each.overlaps({each.space, interpreter::wordOf(address) - interpreter::wordOf(origin), size})) raise();
  }
}

void FastRun::interruptSoon() {
  constexpr std::chrono::milliseconds kGrace{250};
  if (timer_.joinable()) return;
  timer_ = std::jthread([this, kGrace](const std::stop_token& cancelled) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, cancelled, kGrace, [] { return false; });
    if (!cancelled.stop_requested()) worker_.execution().interrupt();
  });
}

std::byte* FastRun::guard(std::byte* address, size_t size) {
  const abi::GroupHeader& group = worker_.groupBlock();
  const std::span bytes(address, size);
  const std::span own(interpreter::addressIn<std::byte>(group.privateBegin), group.privateEnd - group.privateBegin);
  if (liesIn(bytes, worker_.localMemory()) || liesIn(bytes, own) || stage_.memory.find(address, size) != nullptr) {
    return address;
  }
  // The interpreter will find out what is wrong with the condition.
  raise();
  zeros_.resize(std::max(zeros_.size(), size + compiler::kBlockAlignment));
  return zeros_.data() + (-interpreter::wordOf(zeros_.data()) % compiler::kBlockAlignment);
}

}  // namespace clscope::debugger
