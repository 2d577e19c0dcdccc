#pragma once

#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <gtest/gtest.h>

#include <functional>
#include <vector>

#define EXPECT_OK(call) EXPECT_EQ(call, CL_SUCCESS)

/// A context and an in-order queue on the loader's only platform. What its helpers make is released after the test.
class DeviceTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(clGetPlatformIDs(1, &platform, nullptr), CL_SUCCESS);
    ASSERT_EQ(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr), CL_SUCCESS);
    context = own(clCreateContext(nullptr, 1, &device, nullptr, nullptr, &error), clReleaseContext);
    queue = newQueue(0);
  }

  void TearDown() override {
    for (const auto& release : releases_) EXPECT_OK(release());
  }

  template <class Handle>
  Handle own(Handle handle, cl_int (*release)(Handle)) {
    EXPECT_OK(error);
    releases_.emplace_back([=] { return release(handle); });
    return handle;
  }

  cl_command_queue newQueue(cl_command_queue_properties properties) {
    return own(clCreateCommandQueue(context, device, properties, &error), clReleaseCommandQueue);
  }

  cl_mem newBuffer(std::vector<int> values, cl_mem_flags flags = 0) {
    const size_t bytes = values.size() * sizeof(int);
    return own(clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, bytes, values.data(), &error), clReleaseMemObject);
  }

  cl_mem newImage(const cl_image_desc& descriptor, cl_image_format format = {CL_R, CL_SIGNED_INT32}) {
    return own(clCreateImage(context, 0, &format, &descriptor, nullptr, &error), clReleaseMemObject);
  }

  cl_event newUserEvent() { return own(clCreateUserEvent(context, &error), clReleaseEvent); }

  cl_program newProgram(const char* source) {
    return own(clCreateProgramWithSource(context, 1, &source, nullptr, &error), clReleaseProgram);
  }

  /// The kernel is named "k".
  cl_kernel kernelOf(cl_program program) { return own(clCreateKernel(program, "k", &error), clReleaseKernel); }

  cl_kernel newKernel(const char* source, const char* options = "") {
    cl_program program = newProgram(source);
    EXPECT_OK(clBuildProgram(program, 0, nullptr, options, nullptr, nullptr));
    return kernelOf(program);
  }

  template <class T>
  static cl_int setArgument(cl_kernel kernel, cl_uint index, T value) {
    return clSetKernelArg(kernel, index, sizeof(T),
                          static_cast<const void*>(&value));  // NOLINT(bugprone-sizeof-expression)
  }

  cl_int launch(cl_kernel kernel, size_t global, size_t local = 0) {
    return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &global, local != 0 ? &local : nullptr, 0, nullptr,
                                  nullptr);
  }

  std::vector<int> read(cl_mem buffer) {
    std::vector<int> values(query<size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE) / sizeof(int));
    EXPECT_OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, values.size() * sizeof(int), values.data(), 0, nullptr,
                                  nullptr));
    return values;
  }

  template <class T, class Handle>
  static T query(cl_int (*getInfo)(Handle, cl_uint, size_t, void*, size_t*), Handle handle, cl_uint name) {
    T value{};
    EXPECT_OK(
        getInfo(handle, name, sizeof(T), static_cast<void*>(&value), nullptr));  // NOLINT(bugprone-sizeof-expression)
    return value;
  }

  static cl_int statusOf(cl_event event) {
    return query<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
  }

  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  cl_int error = CL_SUCCESS;

 private:
  std::vector<std::function<cl_int()>> releases_;
};
