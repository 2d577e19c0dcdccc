#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "recording/format/folder.h"
#include "recording/model.h"

namespace clscope::recording {

/// Bytes by their hash, each in a zstd file of its own. Any number of threads and processes may share it.
class Contents {
 public:
  explicit Contents(Folder folder) : folder_(std::move(folder)) {}

  Hash put(std::string_view bytes) const;
  /// Throws Damage unless the bytes have that hash, and that size if one is given.
  std::string get(const Hash& hash, std::optional<uint64_t> size = {}) const;
  /// Without decompressing it: whether the file is there, and not cut short.
  bool isWhole(const Hash& hash) const;
  /// Throws Damage unless isWhole.
  void requireWhole(const Hash& hash) const;

  [[noreturn]] void refuse(const Hash& hash, std::string_view reason) const;

 private:
  Folder folder_;
};

}  // namespace clscope::recording
