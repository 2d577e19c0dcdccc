// What the session tells its fronts.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "debugger/session/breakpoint.h"

namespace clscope::debugger {

using runtime::Location;
using runtime::WorkItem;

struct NamedValue {
  std::string name;
  Value value;
};

/// A place in a work-item's run.
struct Whereabouts {
  WorkItem workItem;
  std::string function;
  Location location;
};

struct WatchedAccess {
  std::string name;          ///< The element, if an array is watched.
  std::optional<Value> old;  ///< Nothing for a read.
  Value value;
};

struct Stop {
  enum class Reason { Launch, Breakpoint, Finding, Step, Focus, Interrupt, StartOfHistory };

  Reason reason = Reason::Step;
  Whereabouts where;
  std::optional<Breakpoint> breakpoint;
  std::optional<WatchedAccess> access;
  std::optional<runtime::Finding> finding;
  std::optional<Value> returned;
  /// A sentence on why the stop is not what was asked for.
  std::string remark;
};

struct Frame {
  std::string function;
  Location location;
  bool isHost = false;
};

struct ItemState {
  enum class Kind { NotStarted, Running, AtBarrier, PastBarrier, Finished };

  WorkItem workItem;
  Kind kind;
  /// The line, then the calls that lead to it. Empty before the start and after the end.
  std::vector<Location> path;
};

/// One value for each element of an array, or for each work-item of a group.
struct Grid {
  struct Cell {
    std::optional<Value> value;  ///< Nothing for a work-item that does not get there, or if there is an error.
    std::string error;
    bool changed = false;  ///< Since the previous stop.
    bool focused = false;
  };

  std::string name;
  std::string typeName;
  std::vector<uint64_t> shape;  ///< Outermost first.
  std::vector<Cell> cells;
};

struct PastWrite {
  Whereabouts where;
  Value value;
  bool byUser = false;
};

struct Past {
  std::vector<PastWrite> writes;  ///< Oldest first.
  uint64_t omitted = 0;           ///< Before those.
  bool forgotten = false;         ///< There was a write, but too long ago.
};

}  // namespace clscope::debugger
