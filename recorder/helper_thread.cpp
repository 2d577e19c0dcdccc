#include "recorder/helper_thread.h"

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <utility>

#include "recorder/layer.h"
#include "runtime/launch/worker_pool.h"

namespace clscope::recorder {
namespace {

using Step = std::function<void(cl_int)>;

constexpr std::chrono::seconds kPatienceAtExit(2);

class HelperThread {
 public:
  void add(std::function<void()> task) {
    const std::lock_guard lock(mutex_);
    if (!std::exchange(isStarted_, true)) {
      runtime::startServiceThread("clscope-record", [this] { serve(); });
      std::atexit([] { perProcess<HelperThread>().stop(); });
    }
    tasks_.push_back(std::move(task));
    changed_.notify_all();
  }

 private:
  void serve() {
    for (std::unique_lock lock(mutex_);; lock.lock()) {
      isBusy_ = false;
      changed_.notify_all();
      changed_.wait(lock, [this] { return !tasks_.empty() && !isStopped_; });
      const std::function<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      isBusy_ = true;
      lock.unlock();
      task();
    }
  }

  /// The driver is about to be torn down.
  void stop() {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, kPatienceAtExit, [this] { return !isBusy_ && tasks_.empty(); });
    isStopped_ = true;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  bool isStarted_ = false;
  bool isBusy_ = false;
  bool isStopped_ = false;
};

void handOver(cl_event event, cl_int status, void* data) {
  const std::unique_ptr<Step> step(static_cast<Step*>(data));
  // NVIDIA's driver tells a callback CL_COMPLETE after a failure too.
  perProcess<HelperThread>().add([=, run = std::move(*step)] {
    run(std::min(status, query<cl_int>(next.clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS)));
  });
}

}  // namespace

void whenEnded(cl_event event, Step step) {
  auto* data = new Step(std::move(step));
  const cl_int code = next.clSetEventCallback(event, CL_COMPLETE, handOver, data);
  if (code != CL_SUCCESS) handOver(event, code, data);
}

}  // namespace clscope::recorder
