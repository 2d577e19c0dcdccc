#include "compiler/kernel_layout.h"

namespace clscope::compiler {
namespace {

uint32_t append(uint32_t& end, uint32_t size, uint32_t alignment) {
  const uint32_t offset = (end + alignment - 1) / alignment * alignment;
  end = offset + size;
  return offset;
}

}  // namespace

uint32_t KernelLayout::addLaunchField(uint32_t size, uint32_t alignment, Specialise specialise) {
  const uint32_t offset = append(launchBytes, size, alignment);
  launchFields.push_back({offset, size, specialise});
  return offset;
}

uint32_t KernelLayout::addGroupField(uint32_t size, uint32_t alignment) { return append(groupBytes, size, alignment); }

uint32_t KernelLayout::addLocalMemory(uint32_t size, uint32_t alignment) {
  return append(fixedLocalBytes, size, alignment);
}

}  // namespace clscope::compiler
