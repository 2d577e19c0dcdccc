#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>

namespace clscope::runtime {

/// Which bytes of an allocation hold a value. A wholly written or wholly unwritten one needs no shadow.
/// Any thread may use it.
class WrittenBytes {
 public:
  /// One byte for each of the allocation's, in which a set bit stands for a written one.
  using Shadow = std::shared_ptr<uint8_t>;
  static constexpr uint8_t kWritten = 0xff;

  WrittenBytes(size_t size, bool written);

  /// For memory that the host may write unseen: it always counts as written.
  void keepWritten();
  /// For host writes, fills and maps for writing.
  void markWritten(size_t offset, size_t size);
  /// For copy commands, which carry unwritten bytes silently.
  void copyFrom(const WrittenBytes& source, size_t sourceOffset, size_t offset, size_t size);

  bool isWritten(size_t offset, size_t size) const;
  /// Whether it is certain that no byte is written.
  bool isUntouched() const;

  /// For a launch to read and update. Null after keepWritten().
  Shadow lendShadow();
  /// Ends a launch that updated the shadow. `mayHaveCleared` says that it could unset bits.
  void shadowChanged(bool mayHaveCleared);

 private:
  uint8_t* shadow();
  size_t firstUnwritten(size_t begin, size_t end) const;
  void extendPrefix();

  const size_t size_;
  /// Every byte below it is written. Without a shadow, no other is.
  std::atomic<size_t> prefix_;
  bool keptWritten_ = false;
  Shadow shadow_;
  mutable std::mutex mutex_;
};

}  // namespace clscope::runtime
