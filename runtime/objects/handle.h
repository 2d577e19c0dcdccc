#pragma once

#include <atomic>
#include <vector>

#include "runtime/objects/object.h"

namespace clscope::runtime {

/// What a cl_mem, cl_event and so on point to. The loader reads through any handle that it is given, so handles are
/// never unmapped, and a retired one is not reused until kQuarantinedHandles more have been retired.
struct Handle {
  const void* dispatch = nullptr;  ///< The loader expects it first.
  ObjectType type = ObjectType::Platform;
  std::atomic<Object*> object = nullptr;  ///< Null once the object is gone.
  HostStack createdAt;
  HostStack releasedAt;
};

inline constexpr size_t kQuarantinedHandles = 16384;

Handle& newHandle(const void* dispatch, ObjectType type, Object& object, HostStack createdAt);
void retireHandle(Handle& handle, HostStack releasedAt);

/// The handle at this address, live or retired, or null if there is none. Any address is safe to ask about.
const Handle* findHandle(const void* address);

struct HandleHistory {
  ObjectType type;
  HostStack createdAt;
  HostStack releasedAt;
};

HandleHistory historyOf(const Handle& handle);

/// The handles that the user has not released, other than the platform's and the device's.
std::vector<HandleHistory> unreleasedHandles();

}  // namespace clscope::runtime
