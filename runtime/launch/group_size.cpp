#include "runtime/launch/group_size.h"

#include <algorithm>
#include <bit>

#include "runtime/launch/launch.h"

namespace clscope::runtime {
namespace {

constexpr uint64_t kUsualGroupSize = 256;
/// A launch is cut into at least this many groups where it can be, so that every core gets some.
constexpr uint64_t kEnoughGroups = 32;
constexpr uint64_t kWidestVector = 64;

/// The largest divisor up to `limit`, preferring those that fill whole vectors.
uint64_t bestDivisor(uint64_t size, uint64_t limit) {
  for (const uint64_t step : {kWidestVector, uint64_t{16}, uint64_t{1}}) {
    if (size % step != 0) continue;
    for (uint64_t divisor = std::min(size, limit) / step * step; divisor != 0; divisor -= step) {
      if (size % divisor == 0) return divisor;
    }
  }
  return 1;
}

uint64_t itemsPerGroup(const Size3& globalSize, uint64_t most) {
  return std::clamp(std::bit_floor(volume(globalSize) / kEnoughGroups), kWidestVector, most);
}

}  // namespace

Size3 chooseLocalSize(const compiler::KernelInfo& kernel, const Size3& globalSize) {
  const auto& required = kernel.requiredGroupSize;
  if (required[0] != 0) return {required[0], required[1], required[2]};

  uint64_t room = std::min<uint64_t>(itemsPerGroup(globalSize, kUsualGroupSize), settings().maxWorkGroupSize);
  Size3 local;
  for (size_t d = 0; d < 3; ++d) {
    local[d] = bestDivisor(globalSize[d], room);
    room /= local[d];
  }
  return local;
}

NDRange regroupForSpeed(NDRange range) {
  constexpr uint64_t kLargestGroup = 2048;
  constexpr uint64_t kWidestTile = 512;
  const bool isOneRow = range.global[1] * range.global[2] == 1;
  // A tile that fills vectors stays, as its shape was probably chosen for locality.
  const bool isGoodTile = !isOneRow && range.local[0] % 16 == 0 && range.local[1] >= 8;
  // Few work-items may still be much work each, so they keep their threads.
  if (isGoodTile || volume(range.global) < 2 * kWidestVector) return range;

  const uint64_t items = itemsPerGroup(range.global, kLargestGroup);
  const uint64_t longestRow = isOneRow ? items : std::clamp(items / 4, kWidestVector, kWidestTile);
  const uint64_t divisor = bestDivisor(range.global[0], longestRow);
  const bool dividesWell = divisor % kWidestVector == 0 && divisor * 4 >= longestRow;
  range.local[0] = dividesWell ? divisor : std::min(range.global[0], longestRow);
  range.local[1] = bestDivisor(range.global[1], items / range.local[0]);
  range.local[2] = bestDivisor(range.global[2], items / range.local[0] / range.local[1]);
  return range;
}

}  // namespace clscope::runtime
