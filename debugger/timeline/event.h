#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>

#include "compiler/debug/debug_info.h"

namespace clscope::debugger {

using compiler::PlaceId;

/// A time in a launch. Groups run in ascending order and each always does the same, so a moment can be revisited.
struct Moment {
  uint64_t group = 0;
  /// 0 is the start of the group. Events count in twos; a problem has the odd tick between two of them.
  uint64_t tick = 0;

  auto operator<=>(const Moment&) const = default;
};

struct Event {
  enum class Kind {
    Start,
    Point,    ///< The work-item is about to run a line.
    Read,     ///< It is about to read.
    Write,    ///< It has just written.
    Problem,  ///< The checks have just found something new, and will drop or neutralise the operation.
    End,      ///< The group has finished, or its work-items have diverged.
  };

  Kind kind = Kind::Start;
  Moment when;
  uint32_t item = 0;  ///< A linear local id.
  PlaceId place = 0;
  std::span<std::byte> bytes;  ///< Of a read or a write.

  bool isAccess() const { return kind == Kind::Read || kind == Kind::Write; }
};

/// An address that stays valid from one run of a group to the next, although local memory may move.
struct Address {
  enum class Space { Private, Local, Global };

  Space space = Space::Global;
  uintptr_t value = 0;  ///< For local memory, an offset.
  size_t size = 0;

  bool overlaps(const Address& other) const {
    return space == other.space && value < other.value + other.size && other.value < value + size;
  }
};

}  // namespace clscope::debugger
