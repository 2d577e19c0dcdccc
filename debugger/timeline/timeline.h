#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "debugger/timeline/fast_run.h"
#include "debugger/timeline/replay.h"

namespace clscope::debugger {

/// A launch that can be taken to any moment.
///
/// Only the "real" execution counts. It sees each group once, whole and in order, and in the end it prints the
/// launch's output and reports its findings. Whatever runs again, or only in part, runs on an execution that is thrown
/// away, after the undo log has put global memory back. If the real one is cut short or the user changes the past, a
/// new one starts from the first group.
class Timeline {
 public:
  Timeline(const runtime::Launch& launch, KernelForms& forms);
  ~Timeline();

  Stage& stage() { return stage_; }
  /// Of the groups before the open one.
  const UndoLog& log() const { return log_; }
  uint64_t groupCount() const { return groupCount_; }

  /// The group at its start. It is the only one that is interpreted, and lasts until the next call of any method.
  /// It may skip the work-items before `firstItem`.
  Replay& open(uint64_t group, uint32_t firstItem = 0);
  /// The group at its first event that is not before this moment.
  Replay& seek(Moment moment);
  /// When a work-item gets that far, or else the end of its group.
  Moment find(const Edit::Time& time);
  /// Opens a group, and calls `visitor` at each event up to and including this moment.
  void visit(Moment last, uint32_t firstItem, const std::function<void(Replay&)>& visitor);

  /// Runs whole groups from `first` on, and stops at the first one that is worth a closer look: one in which the alarm
  /// may have gone off, that has findings, or that was interrupted. Returns `end` if there is none.
  uint64_t scan(uint64_t first, uint64_t end, const Alarm& alarm, bool skipAlarmInFirst);
  /// What the real execution has found since the last call.
  std::vector<runtime::Finding> takeFindings() { return std::exchange(findings_, {}); }

  /// Applies it to the open group, at its current event.
  void edit(const Address& address, std::vector<std::byte> bytes);
  bool isEdited() const { return !stage_.edits.empty(); }

  /// Runs what is left, prints the output and reports the findings.
  runtime::LaunchResult finish();
  /// Leaves memory as it was before the launch.
  void rewind() { moveTo(0); }

 private:
  enum class Outcome { Quiet, Alarmed, Abandoned };

  /// One scan, or one move, which has no triggers.
  struct Leg {
    const compiler::Triggers* triggers = nullptr;
    const Alarm* alarm = nullptr;  ///< For the next group.
  };

  void moveTo(uint64_t group);
  void closeReplay();
  void rewindTo(uint64_t group);
  void redoTo(uint64_t group);
  bool isCompiled(uint64_t group) const;
  bool hasEdits(uint64_t group) const;
  Outcome runNextGroup(const Leg& leg);
  Outcome runCompiled(runtime::Execution& execution, const Leg& leg);
  Outcome runInterpreted(runtime::Execution& execution);
  void collectFindings();
  void restartRealExecution();
  std::unique_ptr<runtime::Execution> newExecution() const;

  Stage stage_;
  uint64_t groupCount_;
  /// Until the user changes something.
  bool isRaceFree_;
  UndoLog log_;
  /// Global memory is at the start of this group, apart from what the open replay has written.
  uint64_t position_ = 0;

  std::unique_ptr<runtime::Execution> real_;
  uint64_t realPosition_ = 0;
  /// The groups before this one are known to end.
  uint64_t groupsEnded_ = 0;
  size_t problemsCollected_ = 0;
  std::vector<runtime::Finding> findings_;

  std::unique_ptr<runtime::Execution> repeat_;
  std::unique_ptr<runtime::Execution> replayExecution_;
  UndoLog replayLog_;
  std::optional<Replay> replay_;
};

}  // namespace clscope::debugger
