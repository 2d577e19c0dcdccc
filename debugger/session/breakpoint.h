#pragma once

#include <memory>
#include <optional>
#include <string>

#include "debugger/values/value.h"
#include "runtime/findings/finding.h"

namespace clscope::debugger {

/// A line of a file, or a function.
struct SourceSpot {
  std::string file;
  unsigned line = 0;
  std::string function;

  std::string text() const;
};

/// Limits a breakpoint to one work-item, by its global id, or to one group.
struct Filter {
  enum class Kind { None, Item, Group };

  Kind kind = Kind::None;
  runtime::Size3 id{};
};

struct Breakpoint {
  enum class Kind { Break, Print, Watch, ReadWatch, Launch };

  Kind kind = Kind::Break;
  SourceSpot spot;
  /// The watched expression, the arguments of printf, or the pattern for kernels' names.
  std::string text;
  /// The text of a Print is an editor's message, with expressions in braces.
  bool isLogMessage = false;
  Filter filter;
  std::string condition;
  bool temporary = false;

  // The session sets the rest.
  unsigned number = 0;
  bool enabled = true;
  uint64_t hits = 0;
  /// Where it is, once a program that has the spot was launched.
  std::optional<runtime::Location> location;
  std::optional<Value> watched;
  /// Keeps a watched buffer's address from being reused.
  std::shared_ptr<const void> watchedMemory;

  bool hasSpot() const { return kind == Kind::Break || kind == Kind::Print; }
  bool hasMoved() const { return location && spot.function.empty() && location->line != spot.line; }
  bool isWatchpoint() const { return kind == Kind::Watch || kind == Kind::ReadWatch; }
  /// "Breakpoint 1".
  std::string title() const;
};

}  // namespace clscope::debugger
