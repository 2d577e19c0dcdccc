#include "runtime/launch/group_size.h"

#include <algorithm>
#include <bit>

#include "compiler/instrument/check_plan.h"

namespace clscope::runtime {
namespace {

constexpr uint64_t kUsualGroupSize = 256;
/// A launch is cut into at least this many groups where it can be, so that every core gets some.
constexpr uint64_t kEnoughGroups = 32;
constexpr uint64_t kWidestVector = 64;
constexpr uint64_t kLargestGroup = 2048;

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

bool isOneRow(const Size3& global) { return global[1] * global[2] == 1; }

uint64_t longestRowOf(const Size3& global, uint64_t items) {
  constexpr uint64_t kWidestTile = 512;
  return isOneRow(global) ? items : std::clamp(items / 4, kWidestVector, kWidestTile);
}

/// Groups that fill whole vectors, and divide the range if they can.
Size3 fittedShape(const NDRange& range) {
  const Size3& global = range.global;
  // A tile that fills vectors stays, as its shape was probably chosen for locality.
  if (!isOneRow(global) && range.local[0] % 16 == 0 && range.local[1] >= 8) return range.local;

  const uint64_t items = itemsPerGroup(global, kLargestGroup);
  const uint64_t longestRow = longestRowOf(global, items);
  const uint64_t divisor = bestDivisor(global[0], longestRow);
  const bool dividesWell = divisor % kWidestVector == 0 && divisor * 4 >= longestRow;
  const uint64_t width = dividesWell ? divisor : std::min(global[0], longestRow);
  const uint64_t height = bestDivisor(global[1], items / width);
  return {width, height, bestDivisor(global[2], items / width / height)};
}

/// One of a few shapes, which leaves smaller groups at the edges.
Size3 commonShape(const Size3& global, uint64_t largest) {
  uint64_t items = itemsPerGroup(global, largest);
  if (items != largest) items = items < kUsualGroupSize ? kWidestVector : kUsualGroupSize;
  const uint64_t width = std::min(longestRowOf(global, items), isOneRow(global) ? items : std::bit_ceil(global[0]));
  const uint64_t height = std::min(items / width, std::bit_ceil(global[1]));
  return {width, height, std::min(items / width / height, std::bit_ceil(global[2]))};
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

GroupCutter::GroupCutter(const compiler::PreparedKernel& kernel)
    : isFree_(!kernel.observesGroups &&
              (!kernel.checks || std::ranges::none_of(kernel.checks->sites, &compiler::Site::hasScopeOfGroup))),
      isChecked_(kernel.checks != nullptr) {}

NDRange GroupCutter::rangeFor(const Launch& launch) {
  constexpr uint64_t kFewItems = 16;
  constexpr size_t kMostShapes = 3;
  NDRange range = launch.range;
  // Few work-items may still be much work each, so they keep their threads.
  const bool isSmall = volume(range.global) < 2 * kWidestVector;
  if (!isFree_ || (isSmall && launch.namesLocalSize)) return range;
  // Larger groups make the proof slower, so checked code is only spared those that cannot fill a vector.
  const bool isNarrow = range.local[0] < kFewItems && volume(range.local) < kWidestVector;
  if (!isSmall && (!isChecked_ || isNarrow)) range.local = fittedShape(range);

  const std::scoped_lock lock(mutex_);
  if (shapes_.size() < kMostShapes) shapes_.insert(range.local);
  if (!shapes_.contains(range.local))
    range.local = commonShape(range.global, isChecked_ ? kUsualGroupSize : kLargestGroup);
  return range;
}

}  // namespace clscope::runtime
