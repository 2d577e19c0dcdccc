#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <optional>
#include <vector>

#include "debugger/timeline/event.h"

namespace clscope::debugger {

using compiler::SourceType;

/// A copy of a value of the kernel's.
struct Value {
  std::shared_ptr<const SourceType> type;
  std::vector<std::byte> bytes;
  std::optional<Address> address;  ///< Where it is known.
  /// For each byte, or empty if all count as written.
  std::vector<bool> written;

  /// Whether no byte of it has been written.
  bool isUnwritten() const { return !written.empty() && std::ranges::find(written, true) == written.end(); }

  /// The first bytes, zero-extended.
  uint64_t bits() const;
  /// Sign-extended if the type is signed.
  int64_t integer() const;
  bool isInteger() const;

  /// An element or a member.
  Value part(const SourceType* partType, size_t offset) const;
  Value element(size_t index) const { return part(type->element, index * type->element->size); }
};

std::shared_ptr<const SourceType> arrayOf(std::shared_ptr<const SourceType> element, uint64_t count);

}  // namespace clscope::debugger
