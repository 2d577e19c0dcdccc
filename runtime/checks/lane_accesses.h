#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#include "compiler/instrument/check_plan.h"

namespace clscope::runtime {

using compiler::hook::LaneAccesses;

/// Whether the lanes touch one span of memory, each a piece of its own.
inline bool isOneSpan(const LaneAccesses& lanes) {
  const bool hasGaps = ((lanes.mask + (lanes.mask & -lanes.mask)) & lanes.mask) != 0;
  return lanes.offsets == nullptr && lanes.stride == lanes.size && !hasGaps;
}

/// Up to eight bytes that a lane writes, from `done` bytes into its access on.
inline uint64_t valueOf(const LaneAccesses& lanes, unsigned lane, uint64_t done, uint64_t bytes) {
  if (lanes.values == nullptr) return 0;
  if (lanes.valuesAreAddresses == 0) return lanes.values[lane] >> done % 8 * 8 & ~uint64_t{0} >> (64 - 8 * bytes);
  uint64_t value = 0;
  std::memcpy(&value, std::bit_cast<const std::byte*>(lanes.values[lane]) + done, bytes);
  return value;
}

void forEachLane(uint64_t mask, auto visit) {
  for (; mask != 0; mask &= mask - 1) visit(static_cast<unsigned>(std::countr_zero(mask)));
}

}  // namespace clscope::runtime
