#pragma once

#include <cstddef>

namespace clscope::runtime {

/// Which bytes of an allocation hold a value. A wholly written or wholly unwritten one needs no shadow.
class WrittenBytes {
 public:
  WrittenBytes(size_t size, bool written);

  /// For host writes, fills and maps for writing.
  void markWritten(size_t offset, size_t size);
  /// For copy commands, which carry unwritten bytes silently.
  void copyFrom(const WrittenBytes& source, size_t sourceOffset, size_t offset, size_t size);
};

}  // namespace clscope::runtime
