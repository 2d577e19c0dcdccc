#pragma once

#include <string>
#include <string_view>

#include "runtime/commands/command.h"
#include "runtime/commands/logical_clock.h"
#include "runtime/memory/memory_view.h"

namespace clscope::runtime {

struct Finding;

enum class AccessMode : uint8_t { Read, Write };

/// What one command did to one allocation.
struct CommandAccess {
  CommandStamp stamp;
  AccessMode mode;
  ByteIntervals intervals;
  const char* call;
  std::string kernel;  ///< Empty unless the command is a launch.
  HostStack enqueuedAt;
};

/// The latest accesses to an allocation, oldest first.
struct AccessHistory {
  static constexpr size_t kMaxAccesses = 256;

  std::mutex mutex;
  std::vector<CommandAccess> accesses;
};

/// Judges the memory accesses of a running command against other commands. It does nothing in fast mode.
class CommandChecks {
 public:
  /// `clock` holds the commands that are ordered before this one, and this one.
  CommandChecks(const Command& command, const LogicalClock& clock, CommandStamp stamp)
      : command_(command), clock_(clock), stamp_(stamp) {}

  /// Names the command in findings as a launch.
  void setLaunch(std::string_view kernel, uint64_t number);

  /// Reports a conflict with a command that is not ordered before this one, and remembers the access. `argument` is
  /// the kernel's name for the memory, if it has one.
  void checkOrder(Allocation& allocation, ByteIntervals intervals, AccessMode mode, std::string_view argument = {});

  /// For one side of a copy or fill: checks its order, and that the bytes are neither freed nor mapped.
  void checkTransfer(const MemoryView& view, AccessMode mode);

 private:
  void checkNotFreed(const Allocation& allocation, AccessMode mode) const;
  void checkNotMapped(const Allocation& allocation, const ByteIntervals& intervals, AccessMode mode) const;
  Finding findingHere(FindingKind kind, const Allocation& allocation) const;

  const Command& command_;
  const LogicalClock& clock_;
  CommandStamp stamp_;
  std::string_view kernel_;
  uint64_t launch_ = 0;
};

}  // namespace clscope::runtime
