#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/checks/written_bytes.h"
#include "runtime/findings/host_stack.h"

namespace clscope::runtime {

/// A range of an allocation that the host has mapped.
struct MappedRange {
  size_t offset;
  size_t size;
  bool forWriting;
  HostStack mappedAt;
};

/// The storage behind a buffer and its sub-buffers, an image or an SVM block.
class Allocation {
 public:
  std::byte* data() const;
  size_t size() const;
  WrittenBytes& written();
  std::vector<MappedRange> mappedRanges() const;
  /// Set once the user has freed it. The bytes stay valid for as long as this object lives.
  std::optional<HostStack> freedAt() const;
};

/// The part of an allocation that one memory object covers: what a kernel's pointer into it may reach.
struct Region {
  enum class Kind { Buffer, SubBuffer, Image, Svm };

  std::shared_ptr<Allocation> allocation;
  size_t offset = 0;
  size_t size = 0;
  Kind kind = Kind::Buffer;
  bool kernelMayRead = true;
  bool kernelMayWrite = true;
  HostStack createdAt;

  std::byte* data() const { return allocation->data() + offset; }
};

/// The live buffer or SVM block that holds this address, for pointers that a kernel loads or makes from integers.
std::shared_ptr<const Region> regionAt(const void* address);

}  // namespace clscope::runtime
