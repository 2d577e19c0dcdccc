// The host functions of compiler::hook.
#include "runtime/checks/group_monitor.h"
#include "runtime/checks/launch_checks.h"
#include "runtime/launch/execution.h"

namespace clscope::runtime {
namespace {

namespace hook = compiler::hook;
using Word = uint64_t;

/// No exception may unwind through kernel code.
Word guarded(Worker* worker, auto body) noexcept {
  GroupMonitor& monitor = worker->checks().monitor();
  try {
    if constexpr (std::is_void_v<decltype(body(monitor))>) {
      body(monitor);
    } else {
      return body(monitor);
    }
  } catch (const std::exception&) {
    monitor.runOutOfMemory();
  }
  return 0;
}

/// For the hooks that may find a fault.
Word judging(Worker* worker, auto body) noexcept {
  const size_t known = worker->checks().monitor().problems().size();
  const Word result = guarded(worker, body);
  guarded(worker, [&](GroupMonitor& monitor) {
    if (monitor.problems().size() != known) worker->execution().earlyFindings().collect(*worker, known);
  });
  return result;
}

void withRaces(Worker* worker, auto body) noexcept {
  guarded(worker, [&](GroupMonitor& monitor) {
    if (RaceDetector* races = monitor.races()) body(*races);
  });
}

GroupMonitor::Access accessOf(Word site, Word item, Word object, Word offset, Word size) {
  return {static_cast<SiteId>(site), static_cast<uint32_t>(item), static_cast<ObjectId>(object), offset, size};
}

Word doubtfulAccess(Worker* worker, Word site, Word item, Word object, Word offset, Word size, int64_t first,
                    int64_t second, int64_t third) {
  return judging(worker, [&](GroupMonitor& monitor) {
    return monitor.allows(accessOf(site, item, object, offset, size), {first, second, third});
  });
}

Word locateObject(Worker* worker, Word /*site*/, Word /*item*/, Word address) {
  return guarded(worker, [&](GroupMonitor& monitor) { return monitor.locate(address); });
}

template <bool IsAddress>
void log(Worker* worker, Word site, Word item, Word object, Word offset, Word size, Word value) {
  guarded(worker,
          [&](GroupMonitor& monitor) { monitor.log(accessOf(site, item, object, offset, size), value, IsAddress); });
}

void logLanes(Worker* worker, const LaneAccesses* lanes) {
  guarded(worker, [&](GroupMonitor& monitor) { monitor.log(*lanes); });
}

void unwrittenUse(Worker* worker, Word site, Word item, Word origin) {
  judging(worker, [&](GroupMonitor& monitor) { monitor.unwrittenUse(site, item, Origin::unpack(origin)); });
}

void badDivision(Worker* worker, Word site, Word item, Word isByZero) {
  judging(worker, [&](GroupMonitor& monitor) { monitor.badDivision(site, item, isByZero != 0); });
}

void interrupted(Worker* worker, Word site, Word item) {
  guarded(worker, [&](GroupMonitor& monitor) { monitor.interrupted(site, item); });
}

void fence(Worker* worker, Word site, Word item) {
  withRaces(worker, [&](RaceDetector& races) { races.fence(item, site); });
}

void barrier(Worker* worker, Word /*site*/, Word /*item*/, Word fences) {
  guarded(worker, [&](GroupMonitor& monitor) { monitor.barrier(fences); });
}

void subGroupBarrier(Worker* worker, Word /*site*/, Word item, Word fences) {
  withRaces(worker, [&](RaceDetector& races) { races.subGroupBarrier(item, fences); });
}

Word asyncCopy(Worker* worker, Word site, Word item, hook::AsyncCopyCall* call) {
  return judging(worker, [&](GroupMonitor& monitor) { return monitor.asyncCopy(site, item, *call); });
}

void asyncWait(Worker* worker, Word /*site*/, Word item, Word event) {
  if (item == 0) withRaces(worker, [&](RaceDetector& races) { races.waitFor(event); });
}

abi::HostFunction named(const char* name, auto* function) { return {name, reinterpret_cast<void*>(function)}; }

}  // namespace

std::span<const abi::HostFunction> checkHostFunctions() {
  static const std::array kFunctions{
      named(hook::kDoubtfulAccess, doubtfulAccess),
      named(hook::kLocate, locateObject),
      named(hook::kLog, log<false>),
      named(hook::kLogBytes, log<true>),
      named(hook::kLogLanes, logLanes),
      named(hook::kUnwrittenUse, unwrittenUse),
      named(hook::kBadDivision, badDivision),
      named(hook::kInterrupted, interrupted),
      named(hook::kFence, fence),
      named(hook::kBarrier, barrier),
      named(hook::kSubGroupBarrier, subGroupBarrier),
      named(hook::kAsyncCopy, asyncCopy),
      named(hook::kAsyncWait, asyncWait),
  };
  return kFunctions;
}

}  // namespace clscope::runtime
