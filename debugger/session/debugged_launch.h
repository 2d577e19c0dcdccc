#pragma once

#include <map>
#include <optional>

#include "debugger/session/finding_queue.h"
#include "debugger/session/tripwires.h"

namespace clscope::debugger {

/// The session's state while a launch runs.
struct DebuggedLaunch {
  DebuggedLaunch(const runtime::Launch& launched, KernelSource& kernelSource, std::set<std::string>& shownFindings)
      : launch(launched),
        source(kernelSource),
        timeline(launched, kernelSource.forms()),
        findings(timeline, kernelSource, shownFindings) {}

  const compiler::DebugInfo& info() { return source.forms().info(); }
  /// The group in focus, at the moment that the user looks at.
  Replay& view() { return timeline.seek(shownAt); }
  ItemIndex focus() const { return now.index(); }

  const runtime::Launch& launch;
  KernelSource& source;
  Timeline timeline;
  FindingQueue findings;
  std::optional<Tripwires> tripwires;
  bool isStopped = true;

  Position now;
  size_t frame = 0;
  /// Memory is shown as of this moment. It is `now`, except just after a step over a barrier: then it is the moment at
  /// which all had reached the barrier, before the work-items ahead of the one in focus ran on.
  Moment shownAt;
  /// Where the last stop or step ended. Changes of focus aim at its line, and can return to it.
  Position origin;

  /// `continue` goes on from here. A detour to another work-item leaves it behind, so that looking skips no stop.
  Moment anchor;
  bool isOnDetour = false;
  /// How many of their events work-items were stepped past on detours.
  std::map<ItemIndex, uint64_t> steppedPast;
  /// The last group in which a wire was tripped.
  std::optional<uint64_t> trippedGroup;
  Moment printedUpTo;

  struct Snapshot {
    Position position;
    std::vector<std::byte> localMemory;
    std::vector<bool> localWritten;
  };
  std::optional<Snapshot> thisStop;
  std::optional<Snapshot> previousStop;
  std::vector<PlacedFinding> shown;
};

}  // namespace clscope::debugger
