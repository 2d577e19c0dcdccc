// How work-items exchange values.
#pragma once

#include "library.h"

/// Local memory with one slot of 4 or 8 bytes for each work-item, by linear local id. Outside a collective, a
/// work-item may use only its own.
local uint* __clscope_scratch4(void);
local ulong* __clscope_scratch8(void);

/// The slot of a work-item, as a T.
#define SLOT(T, item) \
  (*(local T*)(sizeof(T) == 8 ? (local void*)&__clscope_scratch8()[item] : (local void*)&__clscope_scratch4()[item]))

/// A sub-group is a run of linear local ids. Its size is a power of two.
HELPER uint subGroupLocalId(void) { return linearLocalId() & (__clscope_launch.subGroupSize - 1); }
HELPER uint subGroupStart(void) { return linearLocalId() & -__clscope_launch.subGroupSize; }
HELPER uint subGroupItemCount(void) {
  return atMost(groupItemCount() - subGroupStart(), __clscope_launch.subGroupSize);
}

/// The linear local id of a work-item of this sub-group. An id that is out of range gives some other work-item.
HELPER uint subGroupMember(uint id) {
  return atMost(subGroupStart() + (id & (__clscope_launch.subGroupSize - 1)), groupItemCount() - 1);
}

/// Halves are moved as they are, but computed as floats.
// clang-format off
#define FOR_EACH_COMPUTED_SCALAR(DEFINE) \
  DEFINE(char) DEFINE(uchar) DEFINE(short) DEFINE(ushort) DEFINE(int) DEFINE(uint) DEFINE(long) DEFINE(ulong) \
  DEFINE(float) DEFINE(double)
#define FOR_EACH_SCALAR(DEFINE) FOR_EACH_COMPUTED_SCALAR(DEFINE) DEFINE(half)
// clang-format on
