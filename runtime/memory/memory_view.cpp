#include "runtime/memory/memory_view.h"

#include <algorithm>

#include "runtime/memory/svm.h"

namespace clscope::runtime {

std::optional<ByteInterval> firstOverlap(const ByteIntervals& first, const ByteIntervals& second) {
  for (auto a = first.begin(), b = second.begin(); a != first.end() && b != second.end();) {
    const ByteInterval common{std::max(a->begin, b->begin), std::min(a->end, b->end)};
    if (common.begin < common.end) return common;
    ++(a->end < b->end ? a : b);
  }
  return std::nullopt;
}

MemoryView MemoryView::ofRegion(const Region& region, size_t offset, size_t size) {
  return {region.allocation, region.data() + offset, {size, 1, 1}};
}

MemoryView MemoryView::ofPointer(const void* pointer, size_t size) {
  const auto block = svmBlockAt(pointer);
  return {.allocation = block ? block->allocation : nullptr,
          .start = static_cast<std::byte*>(const_cast<void*>(pointer)),
          .extent = {size, 1, 1},
          .isPointer = true};
}

MemoryView MemoryView::asBox(const Size3& boxExtent, size_t boxRowPitch, size_t boxSlicePitch) const {
  return {allocation, start, boxExtent, boxRowPitch, boxSlicePitch, isPointer};
}

MemoryView MemoryView::asPackedBox(const Size3& boxExtent) const {
  return asBox(boxExtent, boxExtent[0], boxExtent[0] * boxExtent[1]);
}

ByteIntervals MemoryView::intervals() const {
  ByteIntervals result;
  for (size_t slice = 0; slice < extent[2]; ++slice) {
    for (size_t row = 0; row < extent[1]; ++row) {
      const size_t begin = offset() + slice * slicePitch + row * rowPitch;
      if (result.empty() || result.back().end != begin) result.push_back({begin, begin});
      result.back().end += extent[0];
    }
  }
  return result;
}

}  // namespace clscope::runtime
