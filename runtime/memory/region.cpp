#include "runtime/memory/region.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <map>

#include "compiler/kernel_layout.h"
#include "runtime/commands/command_checks.h"
#include "support/fork_safe_mutex.h"
#include "support/settings.h"

namespace clscope::runtime {
namespace {

constexpr size_t kPageBytes = 4096;
constexpr size_t kHugePageBytes = size_t{2} << 20;
constexpr size_t kStaggeredFromBytes = size_t{64} << 10;

std::byte* alignUp(std::byte* address, size_t alignment) {
  return address + (-reinterpret_cast<uintptr_t>(address) & (alignment - 1));
}

/// Gives advice for the whole pages of `pageBytes` that lie inside a range.
void advisePages(std::byte* begin, size_t size, size_t pageBytes, int advice) {
  std::byte* first = alignUp(begin, pageBytes);
  if (first + pageBytes > begin + size) return;
  madvise(first, static_cast<size_t>(begin + size - first) / pageBytes * pageBytes, advice);
}

/// Buffers that start at the same place in a page compete for cache sets, and a load from one waits for an earlier
/// store to another. An odd step visits every aligned place before it repeats one.
size_t nextPlaceInPage() {
  static std::atomic<size_t> count = 0;
  return count++ * 9 * compiler::kBlockAlignment % kPageBytes;
}

struct RegionIndex {
  ForkSafeMutex mutex;
  std::multimap<uintptr_t, std::shared_ptr<const Region>> byAddress;
};

RegionIndex& regionIndex() {
  static auto* index = new RegionIndex;
  return *index;
}

}  // namespace

Allocation::Allocation(size_t size, size_t alignment, HostStack createdAt)
    : size_(size),
      createdAt_(std::move(createdAt)),
      written_(size, false),
      history_(std::make_unique<AccessHistory>()) {
  alignment = std::max<size_t>(alignment, compiler::kBlockAlignment);
  const bool huge = size >= kHugePageBytes;
  const bool staggered = size >= kStaggeredFromBytes;
  const size_t startAlignment = huge ? kHugePageBytes : (staggered ? kPageBytes : 1);
  const size_t lead = kSlackBytes + (staggered ? nextPlaceInPage() : 0);
  const size_t usedBytes = lead + alignment + size + kSlackBytes;

  // malloc hands back recently freed blocks, whose pages need not be faulted in again.
  // Under the checks, an unwritten value is zero, so that what follows from it is the same in every run.
  const size_t blockBytes = startAlignment + usedBytes;
  const bool isZeroed = settings().mode != Mode::Fast;
  block_.reset(static_cast<std::byte*>(isZeroed ? std::calloc(blockBytes, 1) : std::malloc(blockBytes)));
  if (!block_) throw std::bad_alloc();
  std::byte* start = alignUp(block_.get(), startAlignment);
  if (huge) advisePages(start, usedBytes, kHugePageBytes, MADV_HUGEPAGE);
  data_ = alignUp(start + lead, alignment);
}

Allocation::Allocation(void* hostMemory, size_t size, HostStack createdAt)
    : data_(static_cast<std::byte*>(hostMemory)),
      size_(size),
      createdAt_(std::move(createdAt)),
      written_(size, true),
      history_(std::make_unique<AccessHistory>()) {
  written_.keepWritten();
}

Allocation::~Allocation() = default;

void Allocation::FreeBlock::operator()(std::byte* block) const { std::free(block); }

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
  // Smaller blocks are not worth the system call.
  constexpr size_t kOfferedFromBytes = size_t{32} << 20;
  if (!isHostMemory() && size_ >= kOfferedFromBytes) advisePages(data_, size_, kHugePageBytes, MADV_FREE);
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
