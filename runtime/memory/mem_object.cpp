#include "runtime/memory/mem_object.h"

#include "runtime/memory/svm.h"

namespace clscope::runtime {

MemObject::MemObject(Context& context, Description description)
    : ContextObject(kType, context), description_(std::move(description)) {
  Region region = placeRegion();
  region.size = size();
  region.kind = parent() != nullptr ? Region::Kind::SubBuffer : Region::Kind::Buffer;
  if (!isBuffer()) region.kind = Region::Kind::Image;
  region.kernelMayRead = (flags() & CL_MEM_WRITE_ONLY) == 0;
  region.kernelMayWrite = (flags() & CL_MEM_READ_ONLY) == 0;
  region.createdAt = description_.createdAt;
  region_ = std::make_shared<const Region>(std::move(region));
  if (ownsAllocation() && isBuffer()) registerRegion(region_);
}

MemObject::~MemObject() {
  if (ownsAllocation()) {
    unregisterRegion(*region_);
    region_->allocation->markFreed(releasedAt());
    // A kernel refers to the region until its argument is set again.
    if (region_.use_count() > 1) region_->allocation->offerPagesToSystem();
  }
  runDestructionCallbacks();
}

Region MemObject::placeRegion() {
  if (parent() != nullptr) {
    usesSvm_ = parent()->usesSvm_;
    return {parent()->region_->allocation, parent()->region_->offset + offset()};
  }
  if ((flags() & CL_MEM_USE_HOST_PTR) == 0) {
    return {std::make_shared<Allocation>(size(), 0, description_.createdAt, (flags() & CL_MEM_COPY_HOST_PTR) != 0)};
  }
  const MemoryView host = MemoryView::ofPointer(description_.hostPointer, size());
  if (!host.allocation) return {std::make_shared<Allocation>(host.start, size(), description_.createdAt)};
  usesSvm_ = true;
  host.allocation->written().markWritten(host.offset(), size());
  return {host.allocation, host.offset()};
}

}  // namespace clscope::runtime
