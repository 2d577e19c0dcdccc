#include "runtime/objects/device.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "support/settings.h"

namespace clscope::runtime {

uint64_t Device::globalMemoryBytes() {
  static const auto bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return bytes;
}

uint64_t Device::maxAllocationBytes() { return globalMemoryBytes() / 2; }

size_t Device::preferredGroupSizeMultiple() {
  return std::min<size_t>(settings().subGroupSize, settings().maxWorkGroupSize);
}

size_t Device::subGroupCount(size_t groupSize) {
  return (groupSize + settings().subGroupSize - 1) / settings().subGroupSize;
}

uint64_t Device::nanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace clscope::runtime
