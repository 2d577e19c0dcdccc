#pragma once

#include <CL/cl_icd.h>

#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "recording/model.h"

namespace clscope::recording {

/// A driver's buffer, image or SVM block.
struct DeviceMemory {
  cl_mem object = nullptr;
  void* svm = nullptr;
  uint64_t offset = 0;  ///< In a buffer.
  uint64_t size = 0;
  std::optional<std::array<size_t, 3>> imageRegion;
  bool isHiddenFromHost = false;  ///< By one of the CL_MEM_HOST_* flags.
  /// A driver may tell mappings apart only by their address, and so end the program's instead of ours.
  bool mayBeMappedByOthers = false;
};

/// Moves bytes to and from a device, and waits for them. Images travel without padding. Throws DriverError.
class Transfers {
 public:
  Transfers(const cl_icd_dispatch& cl, cl_command_queue queue) : cl_(cl), queue_(queue) {}

  /// The bytes are valid until `look` returns.
  void read(const DeviceMemory& memory, const std::function<void(std::string_view bytes)>& look);
  /// An image takes only the whole of its bytes.
  void write(const DeviceMemory& memory, uint64_t offset, std::string_view bytes);

 private:
  using OwnedBuffer = std::unique_ptr<_cl_mem, cl_int (*)(cl_mem)>;

  bool readInPlace(const DeviceMemory& memory, const std::function<void(std::string_view bytes)>& look);
  void copyToHost(const DeviceMemory& memory, char* target);
  OwnedBuffer stagingBuffer(uint64_t size, const char* bytes);
  void finish(cl_int enqueued);

  const cl_icd_dispatch& cl_;
  cl_command_queue queue_;
};

}  // namespace clscope::recording
