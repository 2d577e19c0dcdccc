#include <thread>

#include "tests/api/device_test.h"

namespace {

class Events : public DeviceTest {
 protected:
  cl_event fill(cl_command_queue on, cl_mem buffer, int value, const std::vector<cl_event>& after = {}) {
    cl_event event = nullptr;
    error = clEnqueueFillBuffer(on, buffer, &value, 4, 0, 4, after.size(), after.data(), &event);
    return own(event, clReleaseEvent);
  }
};

TEST_F(Events, AUserEventHoldsBackAnInOrderQueue) {
  cl_mem buffer = newBuffer({0});
  cl_event gate = newUserEvent();
  fill(queue, buffer, 1, {gate});
  cl_event last = nullptr;
  for (int value = 2; value <= 20000; ++value) last = fill(queue, buffer, value);
  EXPECT_EQ(statusOf(last), CL_QUEUED);
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(read(buffer), std::vector{20000});
  EXPECT_EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
}

TEST_F(Events, OnlyBarriersHoldBackAnOutOfOrderQueue) {
  cl_command_queue unordered = newQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_event gate = newUserEvent();
  fill(unordered, newBuffer({0}), 1, {gate});
  cl_event marker = nullptr;
  EXPECT_OK(clEnqueueMarker(unordered, &marker));
  EXPECT_EQ(statusOf(fill(unordered, newBuffer({0}), 2)), CL_COMPLETE);
  EXPECT_OK(clEnqueueBarrier(unordered));
  cl_event afterBarrier = fill(unordered, newBuffer({0}), 3);
  EXPECT_EQ(statusOf(own(marker, clReleaseEvent)), CL_QUEUED);
  EXPECT_EQ(statusOf(afterBarrier), CL_QUEUED);
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(statusOf(marker), CL_COMPLETE);
  EXPECT_EQ(statusOf(afterBarrier), CL_COMPLETE);
}

TEST_F(Events, AFailurePassesAlongWaitListsButLeavesTheQueueUsable) {
  cl_mem buffer = newBuffer({0});
  cl_event gate = newUserEvent();
  cl_event second = fill(queue, buffer, 2, {fill(queue, buffer, 1, {gate})});
  EXPECT_OK(clSetUserEventStatus(gate, -1));
  EXPECT_EQ(clWaitForEvents(1, &second), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_LT(statusOf(second), 0);
  EXPECT_EQ(read(buffer), std::vector{0});
}

TEST_F(Events, AWaitingCommandKeepsItsBufferAlive) {
  int value = 5;
  cl_mem source = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 4, &value, &error);
  EXPECT_OK(
      clSetMemObjectDestructorCallback(source, [](cl_mem, void* host) { *static_cast<int*>(host) = -1; }, &value));
  cl_kernel kernel = newKernel("kernel void k(global int* from, global int* to) { *to = *from; }");
  cl_mem target = newBuffer({0});
  EXPECT_OK(setArgument(kernel, 0, source));
  EXPECT_OK(setArgument(kernel, 1, target));
  cl_event gate = newUserEvent();
  EXPECT_OK(clEnqueueTask(queue, kernel, 1, &gate, nullptr));
  EXPECT_OK(clReleaseMemObject(source));
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(read(target), std::vector{5});
  EXPECT_EQ(value, -1);
}

struct Pipeline {
  cl_command_queue queue;
  int stepsLeft;

  static void step(cl_event previous, cl_int /*status*/, void* self) {
    if (previous != nullptr) clReleaseEvent(previous);
    auto& pipeline = *static_cast<Pipeline*>(self);
    if (--pipeline.stepsLeft == 0) return;
    cl_event next = nullptr;
    clEnqueueMarker(pipeline.queue, &next);
    clSetEventCallback(next, CL_COMPLETE, step, self);
  }
};

TEST_F(Events, CallbacksMayEnqueueWithoutEnd) {
  Pipeline pipeline{queue, 50000};
  Pipeline::step(nullptr, CL_COMPLETE, &pipeline);
  EXPECT_EQ(pipeline.stepsLeft, 0);
}

TEST_F(Events, OnlyAProfilingQueueGivesTimes) {
  cl_mem buffer = newBuffer({0});
  cl_ulong before = 0, after = 0;
  EXPECT_OK(clGetHostTimer(device, &before));
  cl_event event = fill(newQueue(CL_QUEUE_PROFILING_ENABLE), buffer, 1);
  EXPECT_OK(clWaitForEvents(1, &event));
  EXPECT_OK(clGetHostTimer(device, &after));
  for (cl_profiling_info name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_COMPLETE; ++name) {
    const auto time = query<cl_ulong>(clGetEventProfilingInfo, event, name);
    EXPECT_LE(before, time);
    before = time;
  }
  EXPECT_LE(before, after);
  EXPECT_EQ(clGetEventProfilingInfo(fill(queue, buffer, 1), CL_PROFILING_COMMAND_END, 8, &after, nullptr),
            CL_PROFILING_INFO_NOT_AVAILABLE);
}

TEST_F(Events, ThreadsMayShareAQueueAndAKernel) {
  cl_kernel kernel = newKernel("kernel void k(global int* p) { p[get_global_id(0)] += 1; }");
  cl_mem buffer = newBuffer({0, 0});
  EXPECT_OK(setArgument(kernel, 0, buffer));
  {
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (int i = 1; i <= 500; ++i) {
          EXPECT_OK(launch(kernel, 2));
          EXPECT_OK(clReleaseMemObject(clCreateBuffer(context, 0, 4, nullptr, nullptr)));
          EXPECT_GE(read(buffer)[1], i);
        }
      });
    }
  }
  EXPECT_EQ(read(buffer), (std::vector{2000, 2000}));
}

}  // namespace
