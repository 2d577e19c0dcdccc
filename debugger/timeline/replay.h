#pragma once

#include <optional>
#include <vector>

#include "debugger/timeline/stage.h"
#include "runtime/findings/finding.h"

namespace clscope::debugger {

/// One work-group in the interpreter, one event at a time. Only one may run on a stage at once.
class Replay {
 public:
  struct Item {
    uint64_t events = 0;
    uint64_t phase = 0;
    PlaceId place = 0;  ///< Of its last event.
  };

  /// Where a work-item began. Without barriers and local memory, a group can run again from there.
  struct Start {
    uint64_t tick;
    uint64_t savepoint;
  };

  /// Global memory must be as the earlier groups left it.
  Replay(Stage& stage, UndoLog& log, runtime::Worker& worker, uint64_t group);
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;

  static std::vector<abi::HostFunction> hooks();

  const Event& event() const { return event_; }
  bool ended() const { return event_.kind == Event::Kind::End; }
  /// The group must not have ended.
  const Event& next();

  /// Of the work-items so far; empty if the group can only run again from its own start.
  const std::vector<Start>& starts() const { return starts_; }
  /// For a new replay: goes straight to the last of an earlier one's starts, with global memory as it was then.
  void skipTo(std::vector<Start> starts);

  /// What the bytes of a write held before it, and whether they had never been set.
  std::span<const std::byte> overwritten() const { return overwritten_; }
  bool isFirstWrite() const { return isFirstWrite_; }
  /// If the event is its work-item's first after a barrier: the moment at which the group had reached that barrier.
  std::optional<Moment> barrierJustPassed() const;
  /// What the checks have found since the last call.
  std::vector<runtime::Finding> takeFindings();

  Stage& stage() const { return stage_; }
  runtime::Worker& worker() const { return worker_; }
  const std::vector<Item>& items() const { return items_; }
  runtime::WorkItem workItem(uint32_t item) const { return stage_.launch.range.workItem(worker_.groupId(), item); }
  /// Null before the work-item has started.
  std::byte* addressOf(compiler::VariableId variable, uint32_t item) const;

  Address stableAddress(std::span<const std::byte> bytes) const;
  std::span<std::byte> bytesAt(const Address& address) const;
  /// For each byte, whether it has been written. May be empty if all have.
  std::vector<bool> written(const Address& address) const;
  std::vector<bool> localWritten() const { return written({Address::Space::Local, 0, worker_.localMemory().size()}); }

  Edit::Time editTime() const;
  /// Whether the user changed these bytes at this event.
  bool wasJustEdited(const Address& address) const;
  void apply(const Edit& edit);

 private:
  void announce(Event::Kind kind, uint64_t place, std::span<std::byte> bytes = {});
  void declare(uint64_t variable, std::byte* address, std::byte* shadow);
  void beforeShadowWrite(std::span<std::byte> shadow);
  void beforeWrite(uint64_t place, std::span<std::byte> bytes);
  /// For the bytes that are about to be written.
  bool wasUnwritten(const Address& address) const;
  std::span<std::byte> checksRecordOf(const Address& address) const;
  void markWritten(const Address& address, bool written);
  size_t indexOf(const Address& address) const;

  Stage& stage_;
  UndoLog& log_;
  runtime::Worker& worker_;
  const compiler::DebugInfo& info_;
  Event event_;
  std::vector<Item> items_;
  std::vector<Start> starts_;
  std::vector<std::byte*> variables_;
  /// In the same order: where the checks record which bits of each hold a value, or null.
  std::vector<std::byte*> shadows_;
  /// For each byte of local memory, then of private memory.
  std::vector<bool> written_;

  uint64_t phase_ = 0;
  Moment phaseStart_;
  bool isFirstInPhase_ = false;

  uint64_t writePlace_ = 0;
  std::span<std::byte> writeTarget_;
  std::vector<std::byte> overwritten_;
  bool isFirstWrite_ = false;
  /// Where the checks have just recorded a write of global bytes that held no value.
  const std::byte* blankShadow_ = nullptr;
  size_t problemsAnnounced_ = 0;
  size_t problemsTaken_ = 0;
};

}  // namespace clscope::debugger
