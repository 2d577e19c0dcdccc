#pragma once

#include "runtime/nd_range.h"

namespace clscope::runtime {

/// The global linear id, without the offset, of a work-item of a group.
inline uint64_t globalLinearId(const NDRange& range, const Size3& group, uint64_t localItem) {
  if (range.dimensions == 1) return group[0] * range.local[0] + localItem;
  Size3 id = idAtIndex(localItem, range.groupSize(group));
  for (size_t d = 0; d < 3; ++d) id[d] += group[d] * range.local[d];
  return linearIndex(id, range.global);
}

inline WorkItem workItemOf(const NDRange& range, uint64_t globalLinearId) {
  Size3 id = idAtIndex(globalLinearId, range.global);
  for (size_t d = 0; d < 3; ++d) id[d] += range.offset[d];
  return range.workItemAt(id);
}

}  // namespace clscope::runtime
