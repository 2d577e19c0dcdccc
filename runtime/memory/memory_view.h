#pragma once

#include <memory>
#include <vector>

#include "runtime/memory/region.h"
#include "runtime/nd_range.h"

namespace clscope::runtime {

/// The bytes [begin, end) of an allocation.
struct ByteInterval {
  size_t begin;
  size_t end;

  bool operator==(const ByteInterval&) const = default;
};

/// Ascending and disjoint.
using ByteIntervals = std::vector<ByteInterval>;

/// The lowest stretch of bytes that is in both.
std::optional<ByteInterval> firstOverlap(const ByteIntervals& first, const ByteIntervals& second);

/// A box of bytes in memory: one side of a copy, or the target of a fill or map. A plain range is a box of one row.
struct MemoryView {
  std::shared_ptr<Allocation> allocation;  ///< Null for the host's ordinary memory.
  std::byte* start = nullptr;
  Size3 extent{0, 1, 1};  ///< Bytes in a row, rows and slices.
  size_t rowPitch = 0;
  size_t slicePitch = 0;
  /// Whether the user named it by a pointer, as the host does with memory that it has mapped.
  bool isPointer = false;

  static MemoryView ofRegion(const Region& region, size_t offset, size_t size);
  /// The pointer may be into an SVM block.
  static MemoryView ofPointer(const void* pointer, size_t size);

  /// The same start, as rows and slices.
  MemoryView asBox(const Size3& boxExtent, size_t boxRowPitch, size_t boxSlicePitch) const;
  /// The same start, as rows and slices without gaps.
  MemoryView asPackedBox(const Size3& boxExtent) const;

  size_t offset() const { return start - allocation->data(); }
  ByteIntervals intervals() const;
};

}  // namespace clscope::runtime
