#include "runtime/memory/svm.h"

#include <deque>
#include <set>
#include "support/fork_safe_mutex.h"

namespace clscope::runtime {
namespace {

constexpr size_t kQuarantinedBlocks = 1024;
constexpr size_t kQuarantinedBytes = size_t{64} << 20;

struct SvmBlocks {
  /// The latest block stays, however large.
  void trimQuarantine() {
    while (quarantine.size() > kQuarantinedBlocks || (quarantine.size() > 1 && quarantinedBytes > kQuarantinedBytes)) {
      quarantinedBytes -= quarantine.front()->size;
      unregisterRegion(*quarantine.front());
      quarantine.pop_front();
    }
  }

  /// Not a ForkSafeMutex, as the index of regions is locked while this is held.
  struct Lock {
    explicit Lock(SvmBlocks& blocks) : guard(blocks.mutex) {}

    ForkDelay forkDelay;
    std::lock_guard<std::mutex> guard;
  };

  std::mutex mutex;
  std::set<std::shared_ptr<SvmBlock>> live;
  std::deque<std::shared_ptr<SvmBlock>> quarantine;
  size_t quarantinedBytes = 0;
};

SvmBlocks& svmBlocks() {
  static auto* blocks = new SvmBlocks;
  return *blocks;
}

}  // namespace

void* allocateSvm(const Context& context, cl_svm_mem_flags flags, size_t size, size_t alignment, HostStack createdAt) {
  auto block = std::make_shared<SvmBlock>();
  block->context = &context;
  block->isFineGrained = (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0;
  block->allocation = std::make_shared<Allocation>(size, alignment, createdAt);
  if (block->isFineGrained) block->allocation->written().keepWritten();
  block->size = size;
  block->kind = Region::Kind::Svm;
  block->kernelMayRead = (flags & CL_MEM_WRITE_ONLY) == 0;
  block->kernelMayWrite = (flags & CL_MEM_READ_ONLY) == 0;
  block->createdAt = std::move(createdAt);
  registerRegion(block);

  const SvmBlocks::Lock lock(svmBlocks());
  svmBlocks().live.insert(block);
  return block->data();
}

void freeSvm(const std::shared_ptr<SvmBlock>& block, HostStack freedAt, bool quarantine) {
  SvmBlocks& blocks = svmBlocks();
  const SvmBlocks::Lock lock(blocks);
  if (blocks.live.erase(block) == 0) return;
  block->allocation->markFreed(std::move(freedAt));
  block->allocation->offerPagesToSystem();
  if (!quarantine) {
    unregisterRegion(*block);
    return;
  }
  blocks.quarantine.push_back(block);
  blocks.quarantinedBytes += block->size;
  blocks.trimQuarantine();
}

std::shared_ptr<SvmBlock> svmBlockAt(const void* address) {
  const std::shared_ptr<const Region> region = regionAt(address);
  if (!region || region->kind != Region::Kind::Svm) return nullptr;
  return std::static_pointer_cast<SvmBlock>(std::const_pointer_cast<Region>(region));
}

std::vector<std::shared_ptr<SvmBlock>> liveSvmBlocks() {
  const SvmBlocks::Lock lock(svmBlocks());
  return {svmBlocks().live.begin(), svmBlocks().live.end()};
}

}  // namespace clscope::runtime
