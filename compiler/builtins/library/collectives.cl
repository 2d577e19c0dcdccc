// Functions that every work-item of a work-group, or of a sub-group, must reach.
#include "collectives.h"

HELPER uint subGroupsIn(uint items) {
  return (items + __clscope_launch.subGroupSize - 1) >> __builtin_ctz(__clscope_launch.subGroupSize);
}

BUILTIN uint get_max_sub_group_size(void) { return __clscope_launch.subGroupSize; }
BUILTIN uint get_sub_group_size(void) { return subGroupItemCount(); }
BUILTIN uint get_sub_group_local_id(void) { return subGroupLocalId(); }
BUILTIN uint get_sub_group_id(void) { return linearLocalId() >> __builtin_ctz(__clscope_launch.subGroupSize); }
BUILTIN uint get_num_sub_groups(void) { return subGroupsIn(groupItemCount()); }

BUILTIN uint get_enqueued_num_sub_groups(void) {
  return subGroupsIn(__clscope_launch.localSize[0] * __clscope_launch.localSize[1] * __clscope_launch.localSize[2]);
}

typedef enum { WorkGroup, SubGroup } Party;
typedef enum { Reduce, Inclusive, Exclusive } Scan;

HELPER void waitFor(Party party) {
  if (party == WorkGroup) {
    __clscope_barrier(0, 0);
  } else {
    __clscope_sub_group_barrier(0, 0);
  }
}

#define DEFINE_BROADCAST(T)                                                                                      \
  HELPER T broadcast(T x, uint source, Party party) {                                                            \
    SLOT(T, linearLocalId()) = x;                                                                                \
    waitFor(party);                                                                                              \
    const T result = SLOT(T, atMost(source, groupItemCount() - 1));                                              \
    waitFor(party);                                                                                              \
    return result;                                                                                               \
  }                                                                                                              \
  BUILTIN T sub_group_broadcast(T x, uint id) { return broadcast(x, subGroupMember(id), SubGroup); }             \
  BUILTIN T work_group_broadcast(T v, size_t x) { return broadcast(v, x, WorkGroup); }                           \
  BUILTIN T work_group_broadcast(T v, size_t x, size_t y) { return broadcast(v, linearId(x, y, 0), WorkGroup); } \
  BUILTIN T work_group_broadcast(T v, size_t x, size_t y, size_t z) {                                            \
    return broadcast(v, linearId(x, y, z), WorkGroup);                                                           \
  }

FOR_EACH_SCALAR(DEFINE_BROADCAST)

/// The first work-item combines all values in order, so sums of floats are the same in every mode.
#define DEFINE_SCAN(T, name, COMBINED, IDENTITY)                                                   \
  HELPER T scan_##name(T x, Scan scan, Party party) {                                              \
    const uint item = linearLocalId();                                                             \
    SLOT(T, item) = x;                                                                             \
    waitFor(party);                                                                                \
    const uint first = party == WorkGroup ? 0 : subGroupStart();                                   \
    if (item == first) {                                                                           \
      const uint end = first + (party == WorkGroup ? groupItemCount() : subGroupItemCount());      \
      T a = SLOT(T, first);                                                                        \
      if (scan == Exclusive) SLOT(T, first) = IDENTITY;                                            \
      for (uint i = first + 1; i < end; ++i) {                                                     \
        const T b = SLOT(T, i);                                                                    \
        if (scan == Exclusive) SLOT(T, i) = a;                                                     \
        a = COMBINED;                                                                              \
        if (scan == Inclusive) SLOT(T, i) = a;                                                     \
      }                                                                                            \
      for (uint i = first; scan == Reduce && i < end; ++i) SLOT(T, i) = a;                         \
    }                                                                                              \
    waitFor(party);                                                                                \
    return SLOT(T, item);                                                                          \
  }                                                                                                \
  BUILTIN T work_group_reduce_##name(T x) { return scan_##name(x, Reduce, WorkGroup); }            \
  BUILTIN T work_group_scan_inclusive_##name(T x) { return scan_##name(x, Inclusive, WorkGroup); } \
  BUILTIN T work_group_scan_exclusive_##name(T x) { return scan_##name(x, Exclusive, WorkGroup); } \
  BUILTIN T sub_group_reduce_##name(T x) { return scan_##name(x, Reduce, SubGroup); }              \
  BUILTIN T sub_group_scan_inclusive_##name(T x) { return scan_##name(x, Inclusive, SubGroup); }   \
  BUILTIN T sub_group_scan_exclusive_##name(T x) { return scan_##name(x, Exclusive, SubGroup); }

#define DEFINE_INTEGER_SCANS(T, LEAST, LARGEST) \
  DEFINE_SCAN(T, add, (ulong)a + (ulong)b, 0)   \
  DEFINE_SCAN(T, min, b < a ? b : a, LARGEST)   \
  DEFINE_SCAN(T, max, b > a ? b : a, LEAST)

#define DEFINE_FLOAT_SCANS(T)               \
  DEFINE_SCAN(T, add, a + b, 0)             \
  DEFINE_SCAN(T, min, fmin(a, b), INFINITY) \
  DEFINE_SCAN(T, max, fmax(a, b), -INFINITY)

DEFINE_INTEGER_SCANS(char, CHAR_MIN, CHAR_MAX)
DEFINE_INTEGER_SCANS(uchar, 0, UCHAR_MAX)
DEFINE_INTEGER_SCANS(short, SHRT_MIN, SHRT_MAX)
DEFINE_INTEGER_SCANS(ushort, 0, USHRT_MAX)
DEFINE_INTEGER_SCANS(int, INT_MIN, INT_MAX)
DEFINE_INTEGER_SCANS(uint, 0, UINT_MAX)
DEFINE_INTEGER_SCANS(long, LONG_MIN, LONG_MAX)
DEFINE_INTEGER_SCANS(ulong, 0, ULONG_MAX)
DEFINE_FLOAT_SCANS(float)
DEFINE_FLOAT_SCANS(double)

BUILTIN int work_group_all(int predicate) { return work_group_reduce_min(predicate != 0); }
BUILTIN int work_group_any(int predicate) { return work_group_reduce_max(predicate != 0); }
BUILTIN int sub_group_all(int predicate) { return sub_group_reduce_min(predicate != 0); }
BUILTIN int sub_group_any(int predicate) { return sub_group_reduce_max(predicate != 0); }
