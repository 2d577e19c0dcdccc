#include "runtime/objects/handle.h"

#include <array>
#include <deque>
#include <span>
#include <utility>

#include "support/fork_safe_mutex.h"

namespace clscope::runtime {
namespace {

/// Handles lie in chunks that double in size, so that a few comparisons tell whether an address is a handle.
struct HandleTable {
  static constexpr size_t kFirstChunkSize = 256;

  Handle& take() {
    if (retired.size() > kQuarantinedHandles) {
      Handle& oldest = *retired.front();
      retired.pop_front();
      return oldest;
    }
    if (unused.empty()) {
      const size_t size = kFirstChunkSize << chunkCount;
      unused = chunks.at(chunkCount) = {new Handle[size], size};
      ++chunkCount;
    }
    Handle& fresh = unused.front();
    unused = unused.subspan(1);
    return fresh;
  }

  std::span<const std::span<Handle>> usedChunks() const { return std::span(chunks).first(chunkCount); }

  ForkSafeMutex mutex;
  std::array<std::span<Handle>, 32> chunks;
  std::atomic<size_t> chunkCount = 0;
  std::span<Handle> unused;
  std::deque<Handle*> retired;
};

// Never destroyed: programs release objects from their own static destructors.
HandleTable& table() {
  static auto* instance = new HandleTable;
  return *instance;
}

}  // namespace

Handle& newHandle(const void* dispatch, ObjectType type, Object& object, HostStack createdAt) {
  const std::lock_guard lock(table().mutex);
  Handle& handle = table().take();
  handle.dispatch = dispatch;
  handle.type = type;
  handle.createdAt = std::move(createdAt);
  handle.object.store(&object, std::memory_order_release);
  return handle;
}

void retireHandle(Handle& handle, HostStack releasedAt) {
  const std::lock_guard lock(table().mutex);
  handle.object.store(nullptr, std::memory_order_release);
  handle.releasedAt = std::move(releasedAt);
  table().retired.push_back(&handle);
}

const Handle* findHandle(const void* address) {
  for (const std::span<Handle> chunk : table().usedChunks()) {
    const uintptr_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(chunk.data());
    if (offset >= chunk.size_bytes() || offset % sizeof(Handle) != 0) continue;
    const Handle& handle = chunk[offset / sizeof(Handle)];
    return handle.dispatch != nullptr ? &handle : nullptr;
  }
  return nullptr;
}

HandleHistory historyOf(const Handle& handle) {
  const std::lock_guard lock(table().mutex);
  return {handle.type, handle.createdAt, handle.releasedAt};
}

std::vector<HandleHistory> unreleasedHandles() {
  const std::lock_guard lock(table().mutex);
  std::vector<HandleHistory> handles;
  for (const std::span<Handle> chunk : table().usedChunks()) {
    for (const Handle& handle : chunk) {
      if (handle.type == ObjectType::Platform || handle.type == ObjectType::Device) continue;
      const Object* object = handle.object;
      if (object != nullptr && object->referenceCount() > 0) handles.push_back({handle.type, handle.createdAt});
    }
  }
  return handles;
}

}  // namespace clscope::runtime
