#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace clscope::runtime {

enum class Contents : uint8_t { Any, Zeros };

/// Memory for a buffer or a shadow of one, placed to suit the caches. A large one costs little until it is touched.
class Pages {
 public:
  /// Readable and writable bytes on either side.
  static constexpr size_t kSlackBytes = 256;

  Pages() = default;
  /// Aligned to at least kBlockAlignment. `alignment` is 0 or a power of two. Throws std::bad_alloc.
  Pages(size_t size, Contents contents, size_t alignment = 0);

  /// Null for one that was made empty.
  std::byte* data() const { return data_; }
  /// Lets the system take back the contents.
  void offerToSystem(size_t size) const;

 private:
  struct Free {
    void operator()(std::byte* block) const;
  };

  std::unique_ptr<std::byte, Free> block_;
  std::byte* data_ = nullptr;
};

}  // namespace clscope::runtime
