#pragma once

#include <cstdint>
#include <functional>

namespace clscope::runtime {

/// Starts a thread that lives for ever and takes none of the program's signals. False if the system refuses.
bool startServiceThread(const char* name, std::function<void()> body);

/// How many threads may share a job, the caller's included.
unsigned workerCount();

/// Calls job(0) on this thread, and job(i) on each worker thread i that wakes before that returns, so the job must
/// hand out its work itself. Returns when all of those calls have. The job must not throw.
void shareJob(const std::function<void(unsigned)>& job);

/// Calls work(worker, begin, end) for pieces that cover [0, count), on as many threads as are free. Each worker gets
/// its pieces in ascending order, and none but the last is shorter than `grain`.
void parallelFor(uint64_t count, uint64_t grain, const std::function<void(unsigned, uint64_t, uint64_t)>& work);

}  // namespace clscope::runtime
