#pragma once

#include <span>
#include <vector>

#include "debugger/session/answers.h"
#include "debugger/session/kernel_source.h"
#include "debugger/timeline/fast_run.h"
#include "debugger/values/evaluator.h"

namespace clscope::debugger {

struct Hit {
  unsigned number;
  std::optional<WatchedAccess> access;
  std::string error;  ///< From its condition.
};

/// The enabled breakpoints and watchpoints as they apply to one launch.
class Tripwires {
 public:
  Tripwires(std::span<const Breakpoint> breakpoints, KernelSource& source, const runtime::NDRange& range,
            Evaluator& evaluator);

  /// Throws compiler::ExpressionError if the breakpoint's expressions compile at none of its points in this kernel.
  static void validate(const Breakpoint& breakpoint, KernelSource& source);

  /// For the wires that apply to every group.
  const Alarm& alarm() const { return alarm_; }
  bool hasPrints() const;
  bool appliesTo(uint64_t group) const;
  /// The groups that wires are limited to, in ascending order.
  const std::vector<uint64_t>& chosenGroups() const { return chosenGroups_; }

  /// The first wire that the replay's current event trips.
  std::optional<Hit> test(Replay& replay) const;
  /// What each dprintf prints at that event.
  std::vector<std::pair<unsigned, std::string>> print(Replay& replay) const;

 private:
  struct Wire {
    Breakpoint breakpoint;
    std::vector<PlaceId> points;
    std::optional<uint64_t> group;
    std::optional<uint32_t> item;
  };

  void addToAlarm(const Wire& wire, KernelForms& forms);
  static bool isAt(const Wire& wire, const Replay& replay);
  bool conditionHolds(const Wire& wire, const Context& context) const;

  Evaluator& evaluator_;
  std::vector<Wire> wires_;
  Alarm alarm_;
  std::vector<uint64_t> chosenGroups_;
};

/// Whether the launch has a work-item or a group with the filter's id.
bool selectsAny(const Filter& filter, const runtime::NDRange& range);

}  // namespace clscope::debugger
