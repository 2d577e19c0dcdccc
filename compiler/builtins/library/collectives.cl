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
typedef enum { Add, Min, Max } Operation;

HELPER void waitFor(Party party) {
  if (party == WorkGroup) {
    __clscope_barrier(0, 0);
  } else {
    __clscope_sub_group_barrier(0, 0);
  }
}

#define DEFINE_BROADCAST(T)                                                                            \
  HELPER T valueOf(T x, uint source, Party party) {                                                    \
    SLOT(T, linearLocalId()) = x;                                                                      \
    waitFor(party);                                                                                    \
    const T result = SLOT(T, source);                                                                  \
    waitFor(party);                                                                                    \
    return result;                                                                                     \
  }                                                                                                    \
  BUILTIN T sub_group_broadcast(T x, uint id) { return valueOf(x, subGroupMember(id), SubGroup); }     \
  BUILTIN T work_group_broadcast(T v, size_t x, size_t y, size_t z) {                                  \
    return valueOf(v, atMost(linearId(x, y, z), groupItemCount() - 1), WorkGroup);                     \
  }                                                                                                    \
  BUILTIN T work_group_broadcast(T v, size_t x, size_t y) { return work_group_broadcast(v, x, y, 0); } \
  BUILTIN T work_group_broadcast(T v, size_t x) { return work_group_broadcast(v, x, 0, 0); }

FOR_EACH_SCALAR(DEFINE_BROADCAST)

#define DEFINE_INTEGER_OPERATIONS(T, LEAST, LARGEST)                                          \
  HELPER T combined(Operation operation, T a, T b) {                                          \
    return operation == Add ? (T)((ulong)a + b) : (operation == Min ? b < a : b > a) ? b : a; \
  }                                                                                           \
  HELPER T identity(Operation operation, T type) { return operation == Add ? 0 : operation == Min ? LARGEST : LEAST; }

#define DEFINE_FLOAT_OPERATIONS(T)                                                \
  HELPER T combined(Operation operation, T a, T b) {                              \
    return operation == Add ? a + b : operation == Min ? fmin(a, b) : fmax(a, b); \
  }                                                                               \
  HELPER T identity(Operation operation, T type) {                                \
    return operation == Add ? 0 : operation == Min ? INFINITY : -INFINITY;        \
  }

DEFINE_INTEGER_OPERATIONS(char, CHAR_MIN, CHAR_MAX)
DEFINE_INTEGER_OPERATIONS(uchar, 0, UCHAR_MAX)
DEFINE_INTEGER_OPERATIONS(short, SHRT_MIN, SHRT_MAX)
DEFINE_INTEGER_OPERATIONS(ushort, 0, USHRT_MAX)
DEFINE_INTEGER_OPERATIONS(int, INT_MIN, INT_MAX)
DEFINE_INTEGER_OPERATIONS(uint, 0, UINT_MAX)
DEFINE_INTEGER_OPERATIONS(long, LONG_MIN, LONG_MAX)
DEFINE_INTEGER_OPERATIONS(ulong, 0, ULONG_MAX)
DEFINE_FLOAT_OPERATIONS(float)
DEFINE_FLOAT_OPERATIONS(double)

// Values are combined in a fixed pattern, so sums of floats are the same in every mode.

/// Each of this many work-items reduces a column of the values, which makes rows of vectors.
#define COLUMNS 16u

#define DEFINE_WORK_GROUP_PATTERNS(T)                                                       \
  HELPER T workGroupReduction(Operation operation, T x) {                                   \
    const uint item = linearLocalId();                                                      \
    SLOT(T, item) = x;                                                                      \
    waitFor(WorkGroup);                                                                     \
    if (item < COLUMNS) {                                                                   \
      for (uint row = COLUMNS; row < groupItemCount(); row += COLUMNS) {                    \
        if (row + item < groupItemCount()) x = combined(operation, x, SLOT(T, row + item)); \
      }                                                                                     \
      SLOT(T, item) = x;                                                                    \
    }                                                                                       \
    waitFor(WorkGroup);                                                                     \
    if (item == 0) {                                                                        \
      for (uint i = 1; i < atMost(groupItemCount(), COLUMNS); ++i)                          \
        SLOT(T, 0) = combined(operation, SLOT(T, 0), SLOT(T, i));                           \
    }                                                                                       \
    waitFor(WorkGroup);                                                                     \
    const T result = SLOT(T, 0);                                                            \
    waitFor(WorkGroup);                                                                     \
    return result;                                                                          \
  }                                                                                         \
  HELPER T workGroupScan(Operation operation, T x, bool isExclusive) {                      \
    SLOT(T, linearLocalId()) = x;                                                           \
    waitFor(WorkGroup);                                                                     \
    if (linearLocalId() == 0) {                                                             \
      T before = SLOT(T, 0);                                                                \
      if (isExclusive) SLOT(T, 0) = identity(operation, x);                                 \
      for (uint i = 1; i < groupItemCount(); ++i) {                                         \
        const T after = combined(operation, before, SLOT(T, i));                            \
        SLOT(T, i) = isExclusive ? before : after;                                          \
        before = after;                                                                     \
      }                                                                                     \
    }                                                                                       \
    waitFor(WorkGroup);                                                                     \
    return SLOT(T, linearLocalId());                                                        \
  }

/// A loop in one work-item would leave most lanes of a vector idle. Here all take part, with doubling reach.
#define DEFINE_SUB_GROUP_PATTERNS(T)                                                                        \
  HELPER T earlierValue(T x, uint distance) {                                                               \
    SLOT(T, linearLocalId()) = x;                                                                           \
    waitFor(SubGroup);                                                                                      \
    if (subGroupLocalId() >= distance) x = SLOT(T, linearLocalId() - distance);                             \
    waitFor(SubGroup);                                                                                      \
    return x;                                                                                               \
  }                                                                                                         \
  HELPER T subGroupScan(Operation operation, T x, bool isExclusive) {                                       \
    for (uint distance = 1; distance < __clscope_launch.subGroupSize; distance *= 2) {                      \
      const T earlier = earlierValue(x, distance);                                                          \
      if (subGroupLocalId() >= distance) x = combined(operation, earlier, x);                               \
    }                                                                                                       \
    if (!isExclusive) return x;                                                                             \
    const T previous = earlierValue(x, 1);                                                                  \
    return subGroupLocalId() == 0 ? identity(operation, x) : previous;                                      \
  }                                                                                                         \
  HELPER T subGroupReduction(Operation operation, T x) {                                                    \
    return valueOf(subGroupScan(operation, x, false), subGroupStart() + subGroupItemCount() - 1, SubGroup); \
  }

#define DEFINE_OPERATION(T, name, OPERATION)                                                     \
  BUILTIN T work_group_reduce_##name(T x) { return workGroupReduction(OPERATION, x); }           \
  BUILTIN T work_group_scan_inclusive_##name(T x) { return workGroupScan(OPERATION, x, false); } \
  BUILTIN T work_group_scan_exclusive_##name(T x) { return workGroupScan(OPERATION, x, true); }  \
  BUILTIN T sub_group_reduce_##name(T x) { return subGroupReduction(OPERATION, x); }             \
  BUILTIN T sub_group_scan_inclusive_##name(T x) { return subGroupScan(OPERATION, x, false); }   \
  BUILTIN T sub_group_scan_exclusive_##name(T x) { return subGroupScan(OPERATION, x, true); }

#define DEFINE_SCANS(T)         \
  DEFINE_WORK_GROUP_PATTERNS(T) \
  DEFINE_SUB_GROUP_PATTERNS(T)  \
  DEFINE_OPERATION(T, add, Add) \
  DEFINE_OPERATION(T, min, Min) \
  DEFINE_OPERATION(T, max, Max)

FOR_EACH_COMPUTED_SCALAR(DEFINE_SCANS)

BUILTIN int work_group_all(int predicate) { return work_group_reduce_min(predicate != 0); }
BUILTIN int work_group_any(int predicate) { return work_group_reduce_max(predicate != 0); }
BUILTIN int sub_group_all(int predicate) { return sub_group_reduce_min(predicate != 0); }
BUILTIN int sub_group_any(int predicate) { return sub_group_reduce_max(predicate != 0); }
