#pragma once

#include <optional>
#include <string>

#include "debugger/timeline/replay.h"
#include "debugger/values/value.h"

namespace clscope::debugger {

/// Whose variables names mean: one frame of one work-item, at the replay's current event.
struct Context {
  Replay& replay;
  uint32_t item;
  PlaceId place;

  const compiler::DebugInfo& info() const { return replay.stage().forms.info(); }

  Value variable(compiler::VariableId id) const;
  /// The object in which these bytes lie.
  std::optional<MemoryObject> objectHolding(const std::byte* address, size_t size) const;
  /// Throws compiler::ExpressionError unless the bytes lie in the object that `base` points into or, if it points into
  /// none, in any object.
  void checkAccess(const std::byte* base, const std::byte* address, size_t size) const;
  /// Checks the access first.
  Value read(std::shared_ptr<const SourceType> type, std::byte* address) const;
  /// For Value::written.
  std::vector<bool> written(std::span<const std::byte> bytes) const;

  /// The group's local variables and arguments. An argument is an array of what it points to.
  std::vector<std::pair<std::string, Value>> localArrays() const;
  /// For FormatOptions.
  std::string describeTarget(const Value& pointer) const;
};

}  // namespace clscope::debugger
