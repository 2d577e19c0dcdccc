#pragma once

#include "runtime/checks/proof/evidence.h"

namespace clscope::runtime {

/// A stream of accesses, and the groups that make it.
struct BoxStream {
  GroupBox box;
  Stream stream;

  uint64_t countAlong(size_t axis) const { return axis == kIterationAxis ? stream.iterations : box.count[axis]; }
};

/// The bytes of a storage that a launch reads and writes.
struct Footprint {
  std::vector<Span> read;
  std::vector<Span> written;
};

struct Overlap {
  /// Whether two groups, two iterations or two streams may touch a byte in ways that conflict.
  bool mayConflict = true;
  std::optional<Footprint> footprint;
};

/// `streams` are all of the storage's. Without `wantsFootprint`, the answer may be quicker. It gives up rather than
/// go through more than `mostWords` of a bitmap.
Overlap findOverlap(const Storage& storage, std::span<const BoxStream* const> streams, bool wantsFootprint,
                    double mostWords);

}  // namespace clscope::runtime
