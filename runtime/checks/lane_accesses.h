#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#include "compiler/instrument/check_plan.h"

namespace clscope::runtime {

/// What consecutive work-items touch at one site. They are the lanes of a vector, or one work-item alone.
struct LaneAccesses {
  compiler::SiteId site;
  uint32_t firstItem;
  compiler::ObjectId object;
  bool valuesAreAddresses = false;
  uint64_t mask = 1;  ///< A bit for each lane that takes part.
  uint64_t size;
  /// Lane 0's offset, and the step to the next lane's, unless `offsets` lists them.
  uint64_t offset = 0;
  uint64_t stride = 0;
  const uint64_t* offsets = nullptr;
  const uint64_t* values = nullptr;  ///< By lane: what compiler::hook::kLog or kLogBytes is given. Null for zeros.

  uint64_t offsetOf(unsigned lane) const { return offsets == nullptr ? offset + lane * stride : offsets[lane]; }

  /// Whether the lanes touch one span of memory, each a piece of its own.
  bool isDense() const { return offsets == nullptr && stride == size && ((mask + (mask & -mask)) & mask) == 0; }

  /// Up to eight bytes that a lane writes, from `done` bytes into its access on.
  uint64_t valueOf(unsigned lane, uint64_t done, uint64_t bytes) const {
    if (values == nullptr) return 0;
    if (!valuesAreAddresses) return values[lane] >> done % 8 * 8 & ~uint64_t{0} >> (64 - 8 * bytes);
    uint64_t value = 0;
    std::memcpy(&value, std::bit_cast<const std::byte*>(values[lane]) + done, bytes);
    return value;
  }
};

template <typename Visit>
[[gnu::always_inline]] inline void forEachLane(uint64_t mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(static_cast<unsigned>(std::countr_zero(mask)));
}

}  // namespace clscope::runtime
