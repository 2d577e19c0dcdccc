#include "runtime/memory/pages.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "compiler/kernel_layout.h"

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

}  // namespace

Pages::Pages(size_t size, Contents contents, size_t alignment) {
  alignment = std::max<size_t>(alignment, compiler::kBlockAlignment);
  const bool huge = size >= kHugePageBytes;
  const bool staggered = size >= kStaggeredFromBytes;
  const size_t startAlignment = huge ? kHugePageBytes : (staggered ? kPageBytes : 1);
  const size_t lead = kSlackBytes + (staggered ? nextPlaceInPage() : 0);
  const size_t usedBytes = lead + alignment + size + kSlackBytes;

  // malloc hands back recently freed blocks, whose pages need not be faulted in again.
  const size_t blockBytes = startAlignment + usedBytes;
  block_.reset(
      static_cast<std::byte*>(contents == Contents::Zeros ? std::calloc(blockBytes, 1) : std::malloc(blockBytes)));
  if (!block_) throw std::bad_alloc();
  std::byte* start = alignUp(block_.get(), startAlignment);
  if (huge) advisePages(start, usedBytes, kHugePageBytes, MADV_HUGEPAGE);
  data_ = alignUp(start + lead, alignment);
}

void Pages::Free::operator()(std::byte* block) const { std::free(block); }

void Pages::offerToSystem(size_t size) const {
  // Smaller blocks are not worth the system call.
  constexpr size_t kOfferedFromBytes = size_t{32} << 20;
  if (size >= kOfferedFromBytes) advisePages(data_, size, kHugePageBytes, MADV_FREE);
}

}  // namespace clscope::runtime
