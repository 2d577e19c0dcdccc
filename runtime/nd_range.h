#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace clscope::runtime {

using Size3 = std::array<uint64_t, 3>;

inline uint64_t volume(const Size3& size) { return size[0] * size[1] * size[2]; }

inline uint64_t linearIndex(const Size3& id, const Size3& size) { return (id[2] * size[1] + id[1]) * size[0] + id[0]; }

inline Size3 idAtIndex(uint64_t index, const Size3& size) {
  return {index % size[0], index / size[0] % size[1], index / size[0] / size[1]};
}

struct WorkItem {
  Size3 global;
  Size3 local;
  Size3 group;
};

/// Unused dimensions have size 1 and offset 0.
struct NDRange {
  unsigned dimensions = 1;
  Size3 offset{0, 0, 0};
  Size3 global{1, 1, 1};
  Size3 local{1, 1, 1};

  Size3 groupCount() const;
  /// Smaller than `local` at the far edges of a non-uniform range.
  Size3 groupSize(const Size3& group) const;
  uint64_t groupSize(uint64_t group, size_t dimension) const {
    const uint64_t left = global[dimension] - group * local[dimension];
    return left < local[dimension] ? left : local[dimension];
  }
  bool isUniform() const;
  WorkItem workItem(const Size3& group, uint64_t linearLocalId) const;
  WorkItem workItemAt(const Size3& globalId) const;
};

}  // namespace clscope::runtime
