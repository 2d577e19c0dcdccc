#include "runtime/commands/timeline.h"

#include <pthread.h>

#include <memory>

namespace clscope::runtime {

Timeline& timeline() {
  static Timeline& instance = *new Timeline;
  // A forked child would wait for the parent's waiting threads to wake.
  [[maybe_unused]] static const int kRegistered =
      pthread_atfork(nullptr, nullptr, [] { std::construct_at(&instance.eventEnded); });
  return instance;
}

}  // namespace clscope::runtime
