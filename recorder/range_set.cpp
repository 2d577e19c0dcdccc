#include "recorder/range_set.h"

#include <algorithm>

namespace clscope::recorder {

RangeSet::RangeSet(uint64_t size) {
  if (size != 0) starts_[size] = 0;
}

void RangeSet::remove(uint64_t offset, uint64_t size) {
  const uint64_t end = offset + size;
  auto range = starts_.upper_bound(offset);
  while (size != 0 && range != starts_.end() && range->second < end) {
    if (range->second < offset) starts_[offset] = range->second;
    range->second = end;
    range = range->first <= end ? starts_.erase(range) : std::next(range);
  }
}

std::vector<recording::Range> RangeSet::within(uint64_t offset, uint64_t size, size_t limit) const {
  std::vector<recording::Range> parts;
  for (auto range = starts_.upper_bound(offset);
       range != starts_.end() && range->second < offset + size && parts.size() < limit; ++range) {
    parts.push_back({std::max(range->second, offset) - offset, std::min(range->first - offset, size)});
  }
  return parts;
}

}  // namespace clscope::recorder
