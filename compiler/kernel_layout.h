#pragma once

#include <cstdint>
#include <vector>

#include "compiler/abi.h"

namespace clscope::compiler {

/// How compiled code may depend on a field of the launch block.
enum class Specialise {
  Never,
  Always,      ///< Each value gets code of its own, in which the field is a constant.
  WhenSteady,  ///< A constant as long as it keeps its value from launch to launch.
};

/// Where a kernel's data lies in the launch block, the group block and local memory.
struct KernelLayout {
  struct Field {
    uint32_t offset;
    uint32_t size;
    Specialise specialise;
  };

  /// Each returns the offset of new, zero-filled space.
  uint32_t addLaunchField(uint32_t size, uint32_t alignment, Specialise specialise);
  uint32_t addGroupField(uint32_t size, uint32_t alignment);
  uint32_t addLocalMemory(uint32_t size, uint32_t alignment);

  /// The offset of each argument in the launch block. A value is its bytes, a buffer its address, an image an
  /// abi::Image, a sampler its CLK_* bits as a U64, and a local argument its offset in local memory as a U64.
  std::vector<uint32_t> argumentOffsets;
  std::vector<Field> launchFields;
  uint32_t launchBytes = sizeof(abi::LaunchHeader);
  uint32_t groupBytes = sizeof(abi::GroupHeader);
  /// Local arguments follow this much local memory.
  uint32_t fixedLocalBytes = 0;
};

/// The alignment of the launch block, the group block, local memory, each local argument and each buffer.
inline constexpr uint32_t kBlockAlignment = 128;

/// Spare bytes on both sides of local memory: idle lanes of a vector may read them, and write them back unchanged.
inline constexpr uint32_t kLocalMemorySlack = 2048;

}  // namespace clscope::compiler
