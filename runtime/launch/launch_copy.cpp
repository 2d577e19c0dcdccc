#include "runtime/launch/launch_copy.h"

#include <algorithm>
#include <cstring>

#include "compiler/kernel_layout.h"
#include "runtime/launch/worker_pool.h"

namespace clscope::runtime {
namespace {

std::shared_ptr<Allocation> copyOf(Allocation& source, size_t begin, size_t size) {
  constexpr size_t kBytesWorthSharing = size_t{256} << 10;
  auto copy = std::make_shared<Allocation>(size, 0, source.createdAt(), /*willBeFilled=*/true);
  parallelFor(size, kBytesWorthSharing, [&](unsigned /*worker*/, uint64_t from, uint64_t to) {
    std::memcpy(copy->data() + from, source.data() + begin + from, to - from);
  });
  copy->written().copyFrom(source.written(), begin, 0, size);
  return copy;
}

/// Moves a region that lies in the range to the allocation that stands for it. Gives how far its bytes moved.
ptrdiff_t relocate(std::shared_ptr<const Region>& region, const WrittenRange& range, std::shared_ptr<Allocation> to) {
  if (!region || region->allocation != range.allocation) return 0;
  auto moved = std::make_shared<Region>(*region);
  moved->allocation = std::move(to);
  moved->offset -= range.begin;
  const auto distance = reinterpret_cast<intptr_t>(moved->data()) - reinterpret_cast<intptr_t>(region->data());
  region = std::move(moved);
  return distance;
}

}  // namespace

LaunchCopy::LaunchCopy(const Launch& launch, std::vector<WrittenRange> ranges)
    : launch_(launch), ranges_(std::move(ranges)) {
  for (WrittenRange& range : ranges_) {
    range.begin -= range.begin % compiler::kBlockAlignment;
    saved_.push_back(range.decidesRaces ? copyOf(*range.allocation, range.begin, range.end - range.begin) : nullptr);
  }
}

Launch LaunchCopy::make(bool isLast) {
  Launch copy = launch_;
  copy.wantsFootprint = copy.wantsProvedFootprint = false;
  for (size_t i = 0; i < ranges_.size(); ++i) {
    const WrittenRange& range = ranges_[i];
    const size_t size = range.end - range.begin;
    std::shared_ptr<Allocation> own = saved_[i];
    if (!own) {
      own = std::make_shared<Allocation>(size, 0, HostStack());
      own->written().keepWritten();
    } else if (!isLast) {
      own = copyOf(*own, 0, size);
    }
    for (Argument& argument : copy.arguments) {
      if (auto* image = std::get_if<ImageArgument>(&argument)) {
        image->image.pixels += relocate(image->region, range, own);
      } else if (auto* buffer = std::get_if<BufferArgument>(&argument)) {
        buffer->address =
            std::bit_cast<std::byte*>(std::bit_cast<intptr_t>(buffer->address) + relocate(buffer->region, range, own));
      }
    }
  }
  return copy;
}

}  // namespace clscope::runtime
