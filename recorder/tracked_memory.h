// The program's buffers, images and SVM blocks, and which of their bytes it has written.
#pragma once

#include <memory>
#include <span>

#include "recorder/range_set.h"
#include "recording/driver/transfers.h"
#include "runtime/findings/host_stack.h"

namespace clscope::recorder {

/// What a buffer shares with its sub-buffers. lockState() guards it.
struct Storage {
  RangeSet unwritten;
  uint64_t writers = 0;
  uint64_t unscannedAtCreation = 0;
  runtime::HostStack createdAt;
  bool gainedCopyFlag = false;  ///< The layer added CL_MEM_COPY_HOST_PTR, to fill it with zeros.
  bool wasMapped = false;
};

struct TrackedMemory {
  std::shared_ptr<Storage> storage;
  recording::DeviceMemory device;
  recording::Memory description;  ///< The members that never change, except for the stacks.
  runtime::HostStack createdAt;
  bool hasSvmAtomics = false;

  uint64_t start() const { return description.parent ? description.parent->offset : 0; }
  /// For an address in an SVM block.
  uint64_t offsetOf(const void* address) const {
    return static_cast<const char*>(address) - static_cast<const char*>(device.svm);
  }
};

using Tracked = std::shared_ptr<const TrackedMemory>;

/// Starts to track an object, until the driver deletes it. Only an unwritten one can have gained the flag.
Tracked trackObject(cl_mem object, bool isUnwritten, bool gainedCopyFlag);
void trackSvm(void* block, size_t size, cl_svm_mem_flags flags);
void forgetSvm(const void* block);

/// These give null for what is not tracked.
Tracked findObject(cl_mem object);
Tracked findSvm(const void* address);
/// All addresses at which there has been an SVM block.
recording::Range svmAddresses();

void noteMapping(const Tracked& memory);
bool wasMapped(const TrackedMemory& memory);

void noteWrite(const Tracked& memory, uint64_t offset, uint64_t size);
void noteWholeWrite(const Tracked& memory);
/// What was never written in the source stays so in the target.
void noteCopy(const Tracked& source, uint64_t sourceOffset, const Tracked& target, uint64_t offset, uint64_t size);

/// Fills in what has been written of each, then counts the launch as a writer of its outputs. A launch that is not
/// `scanned` for pointers counts as a writer of every SVM block.
void noteLaunch(std::span<const Tracked> reached, std::span<recording::Memory> descriptions, bool scanned);

}  // namespace clscope::recorder
