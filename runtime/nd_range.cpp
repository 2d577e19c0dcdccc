#include "runtime/nd_range.h"

namespace clscope::runtime {

Size3 NDRange::groupCount() const {
  Size3 count;
  for (size_t d = 0; d < 3; ++d) count[d] = global[d] / local[d] + (global[d] % local[d] != 0 ? 1 : 0);
  return count;
}

Size3 NDRange::groupSize(const Size3& group) const {
  return {groupSize(group[0], 0), groupSize(group[1], 1), groupSize(group[2], 2)};
}

bool NDRange::isUniform() const {
  return global[0] % local[0] == 0 && global[1] % local[1] == 0 && global[2] % local[2] == 0;
}

WorkItem NDRange::workItem(const Size3& group, uint64_t linearLocalId) const {
  WorkItem item{.local = idAtIndex(linearLocalId, groupSize(group)), .group = group};
  for (size_t d = 0; d < 3; ++d) item.global[d] = offset[d] + group[d] * local[d] + item.local[d];
  return item;
}

WorkItem NDRange::workItemAt(const Size3& globalId) const {
  WorkItem item{.global = globalId};
  for (size_t d = 0; d < 3; ++d) {
    item.group[d] = (globalId[d] - offset[d]) / local[d];
    item.local[d] = (globalId[d] - offset[d]) % local[d];
  }
  return item;
}

}  // namespace clscope::runtime
