#pragma once

#include <span>

#include "runtime/memory/memory_view.h"

namespace clscope::runtime {

/// Copies between views of the same extent. Bytes that were never written stay so in the copy.
void copyBytes(const MemoryView& target, const MemoryView& source);

/// Repeats a pattern along each row. Its size is a power of two, and divides the length of a row.
void fillBytes(const MemoryView& target, std::span<const std::byte> pattern);

}  // namespace clscope::runtime
