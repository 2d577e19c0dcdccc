// Sub-group functions that only some work-items need reach: shuffles, votes and ballots.
#include "collectives.h"

HELPER ulong meet(void) { return __clscope_sub_group_meet(0); }

/// A sub-group has at most 64 work-items.
HELPER uint4 toBallot(ulong mask) { return (uint4)(mask, mask >> 32, 0, 0); }
HELPER ulong lowBits(uint count) { return count >= 64 ? ~0ul : (1ul << count) - 1; }
HELPER ulong everyone(void) { return lowBits(__clscope_launch.subGroupSize); }
HELPER ulong toMask(uint4 ballot) { return (ballot.x | (ulong)ballot.y << 32) & everyone(); }

HELPER ulong ballot(bool predicate) {
  SLOT(uint, linearLocalId()) = predicate;
  const ulong present = meet();
  ulong mask = 0;
  for (uint id = 0; id < subGroupItemCount(); ++id) mask |= (ulong)(SLOT(uint, subGroupStart() + id) & 1) << id;
  meet();
  return mask & present;
}

#define DEFINE_SHUFFLES(T)                                                                                      \
  BUILTIN T sub_group_shuffle(T x, uint id) {                                                                   \
    SLOT(T, linearLocalId()) = x;                                                                               \
    meet();                                                                                                     \
    const T result = SLOT(T, subGroupMember(id));                                                               \
    meet();                                                                                                     \
    return result;                                                                                              \
  }                                                                                                             \
  BUILTIN T sub_group_shuffle_xor(T x, uint mask) { return sub_group_shuffle(x, subGroupLocalId() ^ mask); }    \
  BUILTIN T sub_group_shuffle_up(T x, uint delta) { return sub_group_shuffle(x, subGroupLocalId() - delta); }   \
  BUILTIN T sub_group_shuffle_down(T x, uint delta) { return sub_group_shuffle(x, subGroupLocalId() + delta); } \
  BUILTIN T sub_group_non_uniform_broadcast(T x, uint id) { return sub_group_shuffle(x, id); }                  \
  BUILTIN T sub_group_broadcast_first(T x) { return sub_group_shuffle(x, __builtin_ctzl(meet())); }             \
  BUILTIN int sub_group_non_uniform_all_equal(T x) { return ballot(x != sub_group_broadcast_first(x)) == 0; }

FOR_EACH_SCALAR(DEFINE_SHUFFLES)

BUILTIN int sub_group_elect(void) { return __builtin_ctzl(meet()) == subGroupLocalId(); }
BUILTIN int sub_group_non_uniform_all(int predicate) { return ballot(predicate == 0) == 0; }
BUILTIN int sub_group_non_uniform_any(int predicate) { return ballot(predicate != 0) != 0; }

BUILTIN uint4 sub_group_ballot(int predicate) { return toBallot(ballot(predicate != 0)); }
BUILTIN int sub_group_inverse_ballot(uint4 ballot) { return toMask(ballot) >> subGroupLocalId() & 1; }
BUILTIN int sub_group_ballot_bit_extract(uint4 ballot, uint id) { return toMask(ballot) >> id & 1; }
BUILTIN uint sub_group_ballot_bit_count(uint4 ballot) { return popcount(toMask(ballot)); }
BUILTIN uint sub_group_ballot_find_lsb(uint4 ballot) { return ctz(toMask(ballot)); }
BUILTIN uint sub_group_ballot_find_msb(uint4 ballot) { return 63 - clz(toMask(ballot)); }

HELPER ulong below(void) { return lowBits(subGroupLocalId()); }
HELPER ulong upToHere(void) { return lowBits(subGroupLocalId() + 1); }

BUILTIN uint sub_group_ballot_inclusive_scan(uint4 ballot) { return popcount(toMask(ballot) & upToHere()); }
BUILTIN uint sub_group_ballot_exclusive_scan(uint4 ballot) { return popcount(toMask(ballot) & below()); }

BUILTIN uint4 get_sub_group_eq_mask(void) { return toBallot(upToHere() ^ below()); }
BUILTIN uint4 get_sub_group_lt_mask(void) { return toBallot(below()); }
BUILTIN uint4 get_sub_group_le_mask(void) { return toBallot(upToHere()); }
BUILTIN uint4 get_sub_group_gt_mask(void) { return toBallot(everyone() ^ upToHere()); }
BUILTIN uint4 get_sub_group_ge_mask(void) { return toBallot(everyone() ^ below()); }
