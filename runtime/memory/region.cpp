#include "runtime/memory/region.h"

#include <algorithm>
#include <map>

#include "runtime/commands/command_checks.h"
#include "runtime/memory/new_memory.h"
#include "support/fork_safe_mutex.h"
#include "support/settings.h"

namespace clscope::runtime {
namespace {

struct RegionIndex {
  ForkSafeMutex mutex;
  std::multimap<uintptr_t, std::shared_ptr<const Region>> byAddress;
};

RegionIndex& regionIndex() {
  static auto* index = new RegionIndex;
  return *index;
}

}  // namespace

Allocation::Allocation(size_t size, size_t alignment, HostStack createdAt, bool willBeFilled)
    // Under the checks an unwritten value is zero, so that what follows from it is the same in every run.
    : pages_(size,
             willBeFilled || (settings().mode == Mode::Fast && !isNewMemoryZeroed) ? Contents::Any : Contents::Zeros,
             alignment),
      data_(pages_.data()),
      size_(size),
      createdAt_(std::move(createdAt)),
      written_(size, false),
      history_(std::make_unique<AccessHistory>()) {}

Allocation::Allocation(void* hostMemory, size_t size, HostStack createdAt)
    : data_(static_cast<std::byte*>(hostMemory)),
      size_(size),
      createdAt_(std::move(createdAt)),
      written_(size, true),
      history_(std::make_unique<AccessHistory>()) {
  written_.keepWritten();
}

Allocation::~Allocation() = default;

std::vector<MappedRange> Allocation::mappedRanges() const {
  const std::lock_guard lock(mutex_);
  return mappedRanges_;
}

void Allocation::addMappedRange(MappedRange range) {
  const std::lock_guard lock(mutex_);
  mappedRanges_.push_back(std::move(range));
}

void Allocation::removeMappedRanges(const void* mapping) {
  const std::lock_guard lock(mutex_);
  std::erase_if(mappedRanges_, [&](const MappedRange& range) { return range.mapping == mapping; });
}

std::optional<HostStack> Allocation::freedAt() const {
  const std::lock_guard lock(mutex_);
  return freedAt_;
}

void Allocation::markFreed(HostStack freedAt) {
  const std::lock_guard lock(mutex_);
  freedAt_ = std::move(freedAt);
}

void Allocation::offerPagesToSystem() {
  if (!isHostMemory()) pages_.offerToSystem(size_);
}

std::shared_ptr<const Region> regionAt(const void* address) {
  RegionIndex& index = regionIndex();
  const auto wanted = reinterpret_cast<uintptr_t>(address);
  const std::lock_guard lock(index.mutex);
  auto found = index.byAddress.upper_bound(wanted);
  if (found == index.byAddress.begin()) return nullptr;
  const auto& [start, region] = *--found;
  return wanted - start <= region->size ? region : nullptr;
}

void registerRegion(const std::shared_ptr<const Region>& region) {
  RegionIndex& index = regionIndex();
  const std::lock_guard lock(index.mutex);
  index.byAddress.emplace(reinterpret_cast<uintptr_t>(region->data()), region);
}

void unregisterRegion(const Region& region) {
  RegionIndex& index = regionIndex();
  const std::lock_guard lock(index.mutex);
  const auto [first, last] = index.byAddress.equal_range(reinterpret_cast<uintptr_t>(region.data()));
  const auto found = std::find_if(first, last, [&](const auto& entry) { return entry.second.get() == &region; });
  if (found != last) index.byAddress.erase(found);
}

}  // namespace clscope::runtime
