#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/findings/host_stack.h"

namespace clscope::runtime {

enum class ObjectType : uint8_t { Platform, Device, Context, Queue, Event, Memory, Sampler, Program, Kernel };

/// "cl_mem", for example.
const char* handleTypeName(ObjectType type);

struct Handle;

/// Something that the user can hold a handle to. It lives while the user, another object or a command refers to it.
class Object : public std::enable_shared_from_this<Object> {
 public:
  explicit Object(ObjectType type) : type_(type) {}
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object();

  /// Makes the object's handle and gives the user the first reference.
  Handle* publish(const void* dispatch, HostStack createdAt);
  Handle* handle() const { return handle_; }

  void retain();
  /// Returns false if the user holds no reference. May destroy the object.
  bool release(HostStack releasedAt);
  /// The user's references only.
  uint32_t referenceCount() const;

  /// Callbacks run latest first, when the object is destroyed.
  void onDestruction(std::function<void()> callback);

 protected:
  /// A destructor calls it first, so that the callbacks still see a whole object.
  void runDestructionCallbacks();
  const HostStack& releasedAt() const { return releasedAt_; }

 private:
  const ObjectType type_;
  Handle* handle_ = nullptr;
  mutable std::mutex mutex_;
  uint32_t referenceCount_ = 0;
  std::shared_ptr<Object> heldByUser_;
  HostStack releasedAt_;
  std::vector<std::function<void()>> destructionCallbacks_;
};

template <class T>
std::shared_ptr<T> share(T& object) {
  return std::static_pointer_cast<T>(object.shared_from_this());
}

}  // namespace clscope::runtime
