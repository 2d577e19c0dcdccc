#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <new>
#include <span>

#include "compiler/kernel_layout.h"

namespace clscope::runtime {

/// Zero-filled memory with the alignment that kernel code expects.
class Block {
 public:
  Block() = default;
  explicit Block(size_t size) : bytes_(new (kAlignment) std::byte[size]()), size_(size) {}

  std::byte* data() const { return bytes_.get(); }
  size_t size() const { return size_; }
  std::span<std::byte> bytes() const { return {data(), size_}; }

  template <typename T>
  T& as() const {
    return *reinterpret_cast<T*>(data());
  }

 private:
  static constexpr std::align_val_t kAlignment{compiler::kBlockAlignment};

  struct Release {
    void operator()(std::byte* bytes) const { operator delete[](bytes, kAlignment); }
  };

  std::unique_ptr<std::byte[], Release> bytes_;
  size_t size_ = 0;
};

}  // namespace clscope::runtime
