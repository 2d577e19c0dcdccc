#pragma once

#include <map>
#include <vector>

#include "recording/model.h"

namespace clscope::recorder {

/// Bytes of an allocation. It starts as one range and only loses bytes.
class RangeSet {
 public:
  explicit RangeSet(uint64_t size);

  bool empty() const { return starts_.empty(); }
  void remove(uint64_t offset, uint64_t size);
  /// The first `limit` parts that lie in the given bytes, counted from `offset`.
  std::vector<recording::Range> within(uint64_t offset, uint64_t size, size_t limit) const;

 private:
  std::map<uint64_t, uint64_t> starts_;  ///< The start of each range, by its end.
};

}  // namespace clscope::recorder
