#include "runtime/objects/object.h"

#include <array>
#include <utility>

#include "runtime/objects/handle.h"

namespace clscope::runtime {

const char* handleTypeName(ObjectType type) {
  constexpr std::array kNames{"cl_platform_id", "cl_device_id", "cl_context", "cl_command_queue", "cl_event",
                              "cl_mem",         "cl_sampler",   "cl_program", "cl_kernel"};
  return kNames.at(static_cast<size_t>(type));
}

Object::~Object() {
  if (handle_ != nullptr) retireHandle(*handle_, std::move(releasedAt_));
}

Handle* Object::publish(const void* dispatch, HostStack createdAt) {
  handle_ = &newHandle(dispatch, type_, *this, std::move(createdAt));
  retain();
  return handle_;
}

void Object::retain() {
  const std::lock_guard lock(mutex_);
  if (referenceCount_ == 0) heldByUser_ = shared_from_this();
  ++referenceCount_;
}

bool Object::release(HostStack releasedAt) {
  std::shared_ptr<Object> last;  // Outlives the lock, which is part of the object.
  const std::lock_guard lock(mutex_);
  if (referenceCount_ == 0) return false;
  if (--referenceCount_ == 0) {
    releasedAt_ = std::move(releasedAt);
    last = std::move(heldByUser_);
  }
  return true;
}

uint32_t Object::referenceCount() const {
  const std::lock_guard lock(mutex_);
  return referenceCount_;
}

void Object::onDestruction(std::function<void()> callback) {
  const std::lock_guard lock(mutex_);
  destructionCallbacks_.push_back(std::move(callback));
}

void Object::runDestructionCallbacks() {
  for (size_t i = destructionCallbacks_.size(); i > 0; --i) destructionCallbacks_[i - 1]();
}

}  // namespace clscope::runtime
