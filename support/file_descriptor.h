#pragma once

#include <unistd.h>

#include <cerrno>
#include <utility>

namespace clscope {

/// Owns a file descriptor. Closing it leaves errno alone.
class FileDescriptor {
 public:
  FileDescriptor() = default;
  explicit FileDescriptor(int descriptor) : descriptor_(descriptor) {}
  FileDescriptor(FileDescriptor&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}

  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }

  ~FileDescriptor() {
    const int error = errno;
    if (descriptor_ >= 0) close(descriptor_);
    errno = error;
  }

  int get() const { return descriptor_; }
  explicit operator bool() const { return descriptor_ >= 0; }

 private:
  int descriptor_ = -1;
};

}  // namespace clscope
