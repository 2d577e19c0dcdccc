#include "recording/format/consistency.h"

#include <stdexcept>

#include "recording/format/hash.h"

namespace clscope::recording {
namespace {

void require(bool condition, const char* otherwise) {
  if (!condition) throw std::invalid_argument(otherwise);
}

bool liesIn(uint64_t offset, uint64_t size, uint64_t whole) { return size <= whole && offset <= whole - size; }

void requireHashes(const Snapshot& snapshot) {
  require(isHash(snapshot.hash) && (snapshot.pointers.empty() || isHash(snapshot.pointers)), "a hash is malformed");
}

bool hasSize(const Image& image, uint64_t size) {
  uint64_t bytes = image.pixelBytes;
  for (const uint64_t extent : image.region) {
    if (__builtin_mul_overflow(bytes, extent, &bytes)) return false;
  }
  return bytes == size;
}

void requireConsistent(const Memory& memory) {
  requireHashes(memory.before);
  require(memory.size != 0, "a memory object is empty");
  require(memory.image ? memory.kind == MemoryKind::Image && hasSize(*memory.image, memory.size)
                       : memory.kind != MemoryKind::Image,
          "an image does not have its size");
  const std::optional<Parent>& parent = memory.parent;
  require(!parent || (memory.kind == MemoryKind::Buffer && liesIn(parent->offset, memory.size, parent->size)),
          "a sub-buffer leaves its parent");
  uint64_t end = 0;
  for (const Range& range : memory.unwritten) {
    require(end <= range.begin && range.begin < range.end && range.end <= memory.size, "a range is out of place");
    end = range.end;
  }
}

}  // namespace

void requireConsistent(std::span<const Pointer> pointers, uint64_t size, const Launch& launch) {
  for (const Pointer& pointer : pointers) {
    require(liesIn(pointer.at, sizeof(uint64_t), size) && pointer.memory < launch.memory.size() &&
                launch.memory[pointer.memory].kind == MemoryKind::Svm,
            "a pointer is out of place");
  }
}

void requireConsistent(const Launch& launch) {
  const size_t dimensions = launch.global.size();
  const auto fits = [&](const std::vector<uint64_t>& sizes) { return sizes.empty() || sizes.size() == dimensions; };
  require(dimensions >= 1 && dimensions <= 3 && fits(launch.local) && fits(launch.offset), "the sizes do not agree");
  for (const Memory& memory : launch.memory) requireConsistent(memory);
  for (const Argument& argument : launch.arguments) {
    requireConsistent(argument.pointers, argument.bytes.size(), launch);
    if (argument.kind != ArgumentKind::Memory) continue;
    require(argument.memory < launch.memory.size() && argument.offset <= launch.memory[argument.memory].size,
            "an argument leaves the launch's memory");
  }
}

void requireConsistent(const Result& result, const Launch& launch) {
  require(result.after.size() == (result.status == 0 ? launch.memory.size() : 0), "the outputs are not the launch's");
  for (const Snapshot& snapshot : result.after) requireHashes(snapshot);
}

}  // namespace clscope::recording
