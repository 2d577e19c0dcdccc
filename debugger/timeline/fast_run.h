#pragma once

#include <thread>
#include <vector>

#include "debugger/timeline/stage.h"

namespace clscope::debugger {

/// What makes a group worth a closer look.
struct Alarm {
  compiler::Triggers triggers;
  std::vector<Address> writes;  ///< In global or local memory.
  std::vector<Address> reads;

  bool empty() const { return triggers.points.empty() && writes.empty() && reads.empty(); }
};

/// One work-group as machine code. It runs to its end even after an alarm, so that the checks see it whole.
class FastRun {
 public:
  /// A group that may be endless is interrupted soon after an alarm or, if `knownProblems` is given, a new problem.
  struct Patience {
    bool givesUpAfterAlarm = false;
    std::optional<size_t> knownProblems;
  };

  /// `alarm` may be null.
  FastRun(Stage& stage, UndoLog& log, runtime::Worker& worker, const Alarm* alarm, Patience patience)
      : stage_(stage), log_(log), worker_(worker), alarm_(alarm), patience_(patience) {}

  static std::vector<abi::HostFunction> hooks();

  /// Returns whether the alarm went off.
  bool run(const compiler::CompiledKernel& code, uint64_t group);

 private:
  void raise();
  void watch(std::vector<Address> Alarm::* watched, const std::byte* address, size_t size);
  void interruptSoon();
  std::byte* guard(std::byte* address, size_t size);

  Stage& stage_;
  UndoLog& log_;
  runtime::Worker& worker_;
  const Alarm* alarm_;
  Patience patience_;
  bool raised_ = false;
  std::vector<std::byte> zeros_;
  std::jthread timer_;
};

}  // namespace clscope::debugger
