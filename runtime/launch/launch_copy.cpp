#include "runtime/launch/launch_copy.h"

#include <bit>

namespace clscope::runtime {
namespace {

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

Launch copyOfLaunch(const Launch& launch, std::list<Backup>& backups, bool isLast) {
  Launch copy = launch;
  copy.wantsFootprint = copy.wantsProvedFootprint = false;
  for (Backup& backup : backups) {
    const WrittenRange& range = backup.range();
    const std::shared_ptr<Allocation> own = backup.restore(isLast);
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
