#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/objects/object.h"

namespace clscope::runtime {

struct Platform : Object {
  static constexpr ObjectType kType = ObjectType::Platform;

  Platform() : Object(kType) {}
};

/// The limits that the user can change are in Settings.
struct Device : Object {
  static constexpr ObjectType kType = ObjectType::Device;

  /// Not the host's count: programs size their launches from it, and reports must not differ between machines.
  static constexpr unsigned kComputeUnits = 16;
  static constexpr size_t kMaxPrivateBytes = size_t{8} << 20;
  /// These four are the most that GPUs commonly take, so that a program that runs on one runs here.
  static constexpr size_t kMaxParameterBytes = size_t{32} << 10;
  static constexpr unsigned kMaxReadImageArguments = 256;
  static constexpr unsigned kMaxWriteImageArguments = 128;
  static constexpr unsigned kMaxSamplerArguments = 32;
  static constexpr size_t kMaxImage2DSize = 16384;
  static constexpr size_t kMaxImage3DSize = 2048;
  static constexpr size_t kMaxImageLayers = 2048;
  static constexpr size_t kMaxImageBufferPixels = size_t{1} << 27;
  /// The built-ins index pixels with 32 bits.
  static constexpr size_t kMaxImagePixels = (size_t{1} << 31) - 1;

  Device() : Object(kType) {}

  static uint64_t globalMemoryBytes();
  static uint64_t maxAllocationBytes();
  static size_t preferredGroupSizeMultiple();
  /// How many sub-groups a work-group of this size has.
  static size_t subGroupCount(size_t groupSize);
  /// The clock of profiling information, which is the host's steady clock.
  static uint64_t nanoseconds();
};

}  // namespace clscope::runtime
