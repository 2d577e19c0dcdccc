#pragma once

#include <pthread.h>

#include <utility>

namespace clscope {

/// This thread's T, which ends with the thread. A thread_local one would also end when its thread calls exit(), before
/// the exit handlers and static destructors from which a program may still use OpenCL.
template <typename T>
T& perThread() {
  thread_local T* object = nullptr;
  if (object != nullptr) return *object;
  static const pthread_key_t kKey = [] {
    pthread_key_t key{};
    pthread_key_create(&key, [](void* /*value*/) { delete std::exchange(object, nullptr); });
    return key;
  }();
  object = new T();
  pthread_setspecific(kKey, object);
  return *object;
}

}  // namespace clscope
