// Addresses differ from run to run, so a pointer into an SVM block is recorded as the block and an offset.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "recording/model.h"

namespace clscope::recording {

struct SvmPlace {
  uint64_t memory = 0;
  uint64_t offset = 0;
};

struct SvmDirectory {
  /// Every block lies in it, with its end. Empty where there is none.
  Range addresses;
  std::function<std::optional<SvmPlace>(uint64_t address)> locate;
};

/// Bytes in their recorded form, with the places of the pointers in them.
struct PortableBytes {
  std::string bytes;
  std::vector<Pointer> pointers;
};

/// Takes each aligned word that points into a block for a pointer. Gives nothing, and copies nothing, if none does.
std::optional<PortableBytes> abstractPointers(std::string_view bytes, const SvmDirectory& directory);
/// `blocks` has the address of each of the launch's memory objects.
std::string restorePointers(PortableBytes portable, std::span<void* const> blocks);

/// A table as it is stored: pairs of 64-bit numbers.
std::string_view tableBytes(std::span<const Pointer> pointers);
std::vector<Pointer> tableFrom(std::string_view bytes);

}  // namespace clscope::recording
