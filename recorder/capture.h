#pragma once

#include <unordered_map>

#include "recorder/kernels.h"
#include "recording/pointers.h"
#include "support/trace.h"

namespace clscope::recorder {

/// clscope's device adds its launches to the trace itself.
bool tracesLaunches();

/// One launch on its way into the recording. The queue given to each step must have nothing to wait for.
class Capture {
 public:
  /// `launch` has its number and sizes.
  Capture(recording::Launch launch, const KernelState& kernel);

  const recording::Launch& launch() const { return launch_; }
  const std::vector<Tracked>& reached() const { return reached_; }

  /// On the thread that enqueues the launch.
  void noteOrigin(cl_command_queue queue, const runtime::HostStack& stack);
  void recordInputs(cl_command_queue queue);
  /// `status` is the one that the launch's event ended with.
  void recordResult(cl_command_queue queue, cl_int status);
  void recordRefusal(cl_int code);
  /// Instead of all that, for a launch that is not chosen.
  void skip();

  /// The launch's span in the trace, for as long as it lives. Null unless that is the layer's to write.
  std::unique_ptr<TraceSpan> traceRun() const;

 private:
  uint64_t reach(const Tracked& memory, bool isOutput);
  recording::SvmDirectory directory(bool mayGrow);
  recording::Snapshot snapshot(recording::Transfers& transfers, size_t memory, bool mayGrow);

  recording::Launch launch_;
  std::shared_ptr<Build> build_;
  std::vector<Tracked> reached_;  ///< In the order of Launch::memory.
  std::unordered_map<const TrackedMemory*, uint64_t> places_;
};

}  // namespace clscope::recorder
