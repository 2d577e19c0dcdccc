#include "runtime/launch/trap.h"

#include <algorithm>

#include "compiler/instrument/traps.h"
#include "runtime/findings/text_form.h"
#include "runtime/launch/execution.h"
#include "runtime/launch/kernel_code.h"

namespace clscope::runtime {
namespace {

void hostTrap(Worker* worker, uint64_t /*site*/, uint64_t item, const char* file, uint64_t line,
              uint64_t column) noexcept {
  Execution& execution = worker->execution();
  try {
    execution.firstTrap().note(execution.range().workItem(worker->groupId(), item).global,
                               {file, static_cast<uint32_t>(line), static_cast<uint32_t>(column)});
  } catch (const std::exception&) {
    execution.interrupt();
  }
}

}  // namespace

void FirstTrap::note(const Size3& globalId, compiler::SourceLocation place) {
  const std::scoped_lock lock(mutex_);
  const auto rank = [](const Size3& id) { return std::tie(id[2], id[1], id[0]); };
  if (globalId_ && rank(*globalId_) <= rank(globalId)) return;
  globalId_ = globalId;
  place_ = std::move(place);
}

std::optional<Finding> FirstTrap::finding(const Launch& launch) const {
  if (!globalId_) return std::nullopt;
  return Finding{.kind = FindingKind::Hang,
                 .detail = std::string(kTrapDetail),
                 .message = "a work-item traps here, or was not meant to get here",
                 .hint = "__builtin_trap and __builtin_unreachable end the work-group, and its results are not written",
                 .location = launch.code->sourceMap().locate(place_),
                 .hostStack = launch.enqueuedAt,
                 .kernel = launch.code->info().name,
                 .launch = launch.number,
                 .range = launch.range,
                 .workItem = launch.range.workItemAt(*globalId_)};
}

abi::HostFunction trapHostFunction() { return {compiler::kTrapHook, reinterpret_cast<void*>(&hostTrap)}; }

}  // namespace clscope::runtime
