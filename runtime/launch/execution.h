#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <vector>

#include "compiler/prepared_kernel.h"
#include "runtime/checks/races/scrutiny.h"
#include "runtime/findings/finding.h"
#include "runtime/launch/block.h"
#include "runtime/launch/early_findings.h"
#include "runtime/launch/launch.h"
#include "runtime/launch/trap.h"
#include "runtime/launch/worker.h"

namespace clscope::runtime {

class LaunchChecks;

/// The state of a launch while it runs: its launch block, its checks and its workers.
class Execution {
 public:
  Execution(const Launch& launch, const NDRange& range, std::shared_ptr<const compiler::PreparedKernel> kernel,
            const RaceSearch& search = {});
  ~Execution();

  const Launch& launch() const { return launch_; }
  const compiler::PreparedKernel& kernel() const { return *kernel_; }
  /// The launch's range, unless the kernel cannot tell how it is cut into groups and another cut is faster.
  const NDRange& range() const { return range_; }
  uint64_t groupCount() const { return groupCount_; }
  abi::LaunchHeader& launchBlock() const { return launchBlock_.as<abi::LaunchHeader>(); }
  /// Null unless the kernel is instrumented.
  LaunchChecks* checks() const { return checks_.get(); }
  EarlyFindings& earlyFindings() { return earlyFindings_; }
  FirstTrap& firstTrap() { return firstTrap_; }

  /// Whether the checks need one thread, and one work-item at a time.
  bool needsOrder() const;

  /// Made on first use. `index` is below workerCount(), and belongs to one thread.
  Worker& worker(unsigned index);
  unsigned workersUsed() const;
  /// Only for instrumented kernels.
  std::vector<WorkerChecks*> workerChecks() const;

  /// Makes interruptible code leave its loops, and workers start no more groups. Safe in a signal handler.
  void interrupt() { interrupted_.store(1); }
  void clearInterrupt() { interrupted_.store(0); }
  bool interrupted() const { return interrupted_.load(std::memory_order_relaxed) != 0; }

  /// Claims room for this much more printf output; false once the launch has printed its limit.
  bool reserveOutput(size_t bytes);

  /// Prints what the kernel printed so far, in work-item order, and forgets it.
  void flushOutput();
  /// Flushes the output and reports the findings.
  LaunchResult finish();

 private:
  const Launch& launch_;
  std::shared_ptr<const compiler::PreparedKernel> kernel_;
  NDRange range_;
  uint64_t groupCount_;
  Block launchBlock_;
  std::atomic<uint32_t> interrupted_{0};
  std::atomic<size_t> outputBytes_{0};
  std::unique_ptr<LaunchChecks> checks_;
  std::vector<std::unique_ptr<Worker>> workers_;
  EarlyFindings earlyFindings_;
  FirstTrap firstTrap_;
};

/// What one launch may print: CL_DEVICE_PRINTF_BUFFER_SIZE.
inline constexpr size_t kPrintfLimit = size_t{64} << 20;

/// The host functions of printf, of traps and of the checks.
std::span<const abi::HostFunction> hostFunctions();

}  // namespace clscope::runtime
