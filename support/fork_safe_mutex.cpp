#include "support/fork_safe_mutex.h"

#include <pthread.h>

#include <memory>
#include <shared_mutex>
#include <vector>

namespace clscope {
namespace {

class Registry {
 public:
  static Registry& instance() {
    static Registry& registry = *new Registry;
    return registry;
  }

  void add(std::mutex& member) {
    const std::lock_guard lock(mutex_);
    members_.push_back(&member);
  }

  std::shared_mutex& delays() { return delays_; }

 private:
  Registry() {
    pthread_atfork([] { instance().lockAll(); },
                   [] {
                     instance().unlockMembers();
                     instance().delays_.unlock();
                   },
                   [] {
                     instance().unlockMembers();
                     instance().delays_.unlock();
                     // That is not enough: the lock knows its owner by a thread id, which is another in the child.
                     std::construct_at(&instance().delays_);
                   });
  }

  void lockAll() {
    delays_.lock();
    mutex_.lock();
    for (std::mutex* member : members_) member->lock();
  }

  void unlockMembers() {
    for (std::mutex* member : members_) member->unlock();
    mutex_.unlock();
  }

  std::shared_mutex delays_;
  std::mutex mutex_;
  std::vector<std::mutex*> members_;
};

/// A thread must not take a shared mutex twice.
thread_local unsigned delaysOfThread = 0;

}  // namespace

ForkSafeMutex::ForkSafeMutex() { Registry::instance().add(*this); }

ForkDelay::ForkDelay() {
  if (delaysOfThread++ == 0) Registry::instance().delays().lock_shared();
}

ForkDelay::~ForkDelay() {
  if (--delaysOfThread == 0) Registry::instance().delays().unlock_shared();
}

}  // namespace clscope
