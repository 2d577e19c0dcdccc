#include "support/fork_safe_mutex.h"

#include <pthread.h>

#include <vector>

namespace clscope {
namespace {

struct Registry {
  std::mutex mutex;
  std::vector<std::mutex*> members;
};

Registry& registry() {
  static Registry& instance = *new Registry;
  return instance;
}

void lockAll() {
  registry().mutex.lock();
  for (std::mutex* member : registry().members) member->lock();
}

void unlockAll() {
  for (std::mutex* member : registry().members) member->unlock();
  registry().mutex.unlock();
}

}  // namespace

ForkSafeMutex::ForkSafeMutex() {
  [[maybe_unused]] static const int kRegistered = pthread_atfork(lockAll, unlockAll, unlockAll);
  const std::lock_guard lock(registry().mutex);
  registry().members.push_back(this);
}

}  // namespace clscope
