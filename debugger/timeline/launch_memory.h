#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/launch/launch.h"

namespace clscope::debugger {

inline bool liesIn(std::span<const std::byte> bytes, std::span<const std::byte> memory) {
  const size_t offset = reinterpret_cast<uintptr_t>(bytes.data()) - reinterpret_cast<uintptr_t>(memory.data());
  return offset <= memory.size() && bytes.size() <= memory.size() - offset;
}

/// A piece of memory that a pointer may reach.
struct MemoryObject {
  std::string name;  ///< Empty if it has none in the source.
  std::span<std::byte> bytes;

  bool holds(const std::byte* address, size_t size) const { return liesIn({address, size}, bytes); }
};

/// The global memory that a launch can reach. It keeps what it has found alive, so that writes can be undone.
class LaunchMemory {
 public:
  explicit LaunchMemory(const runtime::Launch& launch);

  /// Null unless one object holds all of these bytes. Valid until the next call.
  const MemoryObject* find(const std::byte* address, size_t size);

  /// Whether the address lies in the checks' record of which bytes of an argument hold a value.
  bool isInShadow(const std::byte* address);
  /// The part of that record for these bytes. Empty if they always count as written.
  std::span<std::byte> shadowOf(std::span<const std::byte> bytes);
  /// For each byte, whether that record has it as written. Empty if all count as written.
  std::vector<bool> written(std::span<const std::byte> bytes) const;
  bool isAllWritten() const;

 private:
  std::span<std::byte> shadowOfRegion(size_t index);
  void add(const std::string& name, std::shared_ptr<const runtime::Region> region);

  std::vector<MemoryObject> objects_;
  std::vector<std::shared_ptr<const runtime::Region>> regions_;
  std::vector<runtime::WrittenBytes::Shadow> shadows_;
};

}  // namespace clscope::debugger
