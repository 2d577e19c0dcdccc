#include "runtime/objects/device.h"

#include <unistd.h>

#include <chrono>

namespace clscope::runtime {

uint64_t Device::globalMemoryBytes() {
  static const auto bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return bytes;
}

uint64_t Device::maxAllocationBytes() { return globalMemoryBytes() / 2; }

uint64_t Device::nanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace clscope::runtime
