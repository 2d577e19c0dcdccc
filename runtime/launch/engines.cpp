#include "runtime/launch/engines.h"

#include <cmath>
#include <exception>

#include "interpreter/interpreter.h"
#include "interpreter/trial.h"
#include "runtime/launch/stopwatch.h"
#include "runtime/launch/watchdog.h"
#include "runtime/launch/worker_pool.h"

namespace clscope::runtime {
namespace {

/// Calls run(worker, begin, end) for all groups, `grain` or more at a time. Returns how many threads took part.
template <typename Run>
unsigned spreadGroups(Execution& execution, uint64_t grain, Run run) {
  Watch watch(execution);
  std::mutex failureMutex;
  std::exception_ptr failure;
  const uint64_t count = execution.groupCount();
  parallelFor(count, execution.needsOrder() ? count : grain, [&](unsigned index, uint64_t begin, uint64_t end) {
    try {
      const DefaultFloatMode floatMode;
      run(index, begin, end);
      watch.addFinishedGroups(end - begin);
    } catch (...) {
      const std::scoped_lock lock(failureMutex);
      failure = std::current_exception();
      execution.interrupt();
    }
  });
  if (failure) std::rethrow_exception(failure);
  return execution.workersUsed();
}

void interpretGroup(Worker& worker, interpreter::GroupRunner& runner, uint64_t group) {
  worker.setPrivateMemory(runner.privateMemory());
  worker.beginGroup(group);
  worker.endGroup(runner.run(worker.frame()));
}

}  // namespace

void runInterpreted(Execution& execution, KernelTiers& tiers) {
  const auto bytecode = tiers.bytecode();
  std::vector<std::optional<interpreter::GroupRunner>> runners(workerCount());
  spreadGroups(execution, 1, [&](unsigned index, uint64_t begin, uint64_t end) {
    auto& runner = runners[index];
    if (!runner) runner.emplace(bytecode, volume(execution.range().local));
    for (uint64_t group = begin; group < end && !execution.interrupted(); ++group) {
      interpretGroup(execution.worker(index), *runner, group);
    }
  });
}

bool tryInterpreter(Execution& execution, KernelTiers& tiers, double allowance) {
  constexpr double kSecondsToJudge = 1e-3;
  interpreter::GroupRunner runner(tiers.bytecode(), volume(execution.range().local));
  const DefaultFloatMode floatMode;
  const Stopwatch stopwatch;
  interpreter::Trial trial(stopwatch.after(allowance));
  runner.setTrial(&trial);
  const double perGroup = allowance / static_cast<double>(execution.groupCount());
  for (uint64_t group = 0; group < execution.groupCount(); ++group) {
    trial.setDeadline(stopwatch.after(kSecondsToJudge + perGroup * static_cast<double>(group + 1)));
    interpretGroup(execution.worker(0), runner, group);
    if (trial.expired() || (group + 1 < execution.groupCount() && trial.checkExpiry())) {
      trial.undo();
      return false;
    }
  }
  tiers.recordInterpreted(stopwatch.seconds());
  return true;
}

void runCompiled(Execution& execution, KernelTiers& tiers, const KernelTiers::Choice& choice, bool isTypical) {
  // Less work than this is done before another thread could take it over.
  constexpr double kSecondsWorthSharing = 3e-6;
  const double perGroup = choice.secondsPerItem * static_cast<double>(volume(execution.range().local));
  const auto grain = perGroup > 0 ? static_cast<uint64_t>(std::ceil(kSecondsWorthSharing / perGroup)) : 1;

  const Stopwatch stopwatch;
  const unsigned threads = spreadGroups(execution, grain, [&](unsigned index, uint64_t begin, uint64_t end) {
    execution.worker(index).runGroups(*choice.code, begin, end);
  });
  if (isTypical) tiers.recordCompiled(choice, execution, stopwatch.seconds(), threads);
}

}  // namespace clscope::runtime
