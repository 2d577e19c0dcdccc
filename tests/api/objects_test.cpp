#include <array>
#include <span>
#include <string>

#include "tests/api/device_test.h"

namespace {

using Objects = DeviceTest;
using Programs = DeviceTest;
using Launches = DeviceTest;

constexpr const char* kAdd = "kernel void k(global int* p, int n) { p[get_global_id(0)] += n; }";

TEST_F(Objects, EverySlotOfTheDispatchTableIsFilled) {
  constexpr size_t kSlotsOfOpenCl3 = 149;
  for (const void* slot : std::span(*reinterpret_cast<void* const**>(platform), kSlotsOfOpenCl3))
    EXPECT_NE(slot, nullptr);
}

TEST_F(Objects, QueriesGiveTheirSizeAndRefuseTooSmallABuffer) {
  size_t size = 0;
  EXPECT_OK(clGetPlatformInfo(platform, CL_PLATFORM_NAME, 0, nullptr, &size));
  std::string name(size, '?');
  EXPECT_EQ(clGetPlatformInfo(platform, CL_PLATFORM_NAME, size - 1, name.data(), nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(name, std::string(size, '?'));
  EXPECT_OK(clGetPlatformInfo(platform, CL_PLATFORM_NAME, size, name.data(), nullptr));
  EXPECT_STREQ(name.c_str(), "clscope OpenCL Emulator");
  EXPECT_EQ(clGetDeviceInfo(device, 0x7777, 0, nullptr, &size), CL_INVALID_VALUE);
}

TEST_F(Objects, AReleasedHandleIsNotReusedSoon) {
  cl_mem released = clCreateBuffer(context, 0, 4, nullptr, &error);
  EXPECT_OK(clReleaseMemObject(released));
  for (int i = 0; i < 1000; ++i) ASSERT_NE(newBuffer({0}), released);
  EXPECT_EQ(clRetainMemObject(released), CL_INVALID_MEM_OBJECT);
}

TEST_F(Objects, AContextLivesAsLongAsItsObjects) {
  cl_context other = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &error);
  cl_mem buffer = clCreateBuffer(other, 0, 4, nullptr, &error);
  std::string order;
  const auto note = [](auto, void* text) { *static_cast<std::string*>(text) += 'c'; };
  EXPECT_OK(clSetContextDestructorCallback(other, note, &order));
  EXPECT_OK(clSetMemObjectDestructorCallback(
      buffer, [](cl_mem, void* text) { *static_cast<std::string*>(text) += '1'; }, &order));
  EXPECT_OK(clSetMemObjectDestructorCallback(
      buffer, [](cl_mem, void* text) { *static_cast<std::string*>(text) += '2'; }, &order));

  EXPECT_OK(clReleaseContext(other));
  EXPECT_EQ(query<cl_context>(clGetMemObjectInfo, buffer, CL_MEM_CONTEXT), other);
  EXPECT_EQ(clReleaseContext(other), CL_INVALID_CONTEXT);
  EXPECT_EQ(order, "");
  EXPECT_OK(clReleaseMemObject(buffer));
  EXPECT_EQ(order, "21c");
}

TEST_F(Objects, ObjectsOfAnotherContextAreRefused) {
  cl_context other = own(clCreateContext(nullptr, 1, &device, nullptr, nullptr, &error), clReleaseContext);
  cl_mem buffer = own(clCreateBuffer(other, 0, 4, nullptr, &error), clReleaseMemObject);
  cl_event event = own(clCreateUserEvent(other, &error), clReleaseEvent);
  int value = 0;
  EXPECT_EQ(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, &value, 0, nullptr, nullptr), CL_INVALID_CONTEXT);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue, 1, &event, nullptr), CL_INVALID_CONTEXT);
}

TEST_F(Objects, AbsentFeaturesRefuseAsVersion3Prescribes) {
  EXPECT_EQ(query<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_PIPE_SUPPORT), CL_FALSE);
  EXPECT_EQ(clCreatePipe(context, 0, 4, 4, nullptr, &error), nullptr);
  EXPECT_EQ(error, CL_INVALID_OPERATION);
  EXPECT_EQ(clCreateProgramWithIL(context, "spir", 4, &error), nullptr);
  EXPECT_EQ(error, CL_INVALID_OPERATION);
  const std::array<cl_queue_properties, 3> onDevice{CL_QUEUE_PROPERTIES,
                                                    CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE};
  EXPECT_EQ(clCreateCommandQueueWithProperties(context, device, onDevice.data(), &error), nullptr);
  EXPECT_EQ(error, CL_INVALID_QUEUE_PROPERTIES);
}

TEST_F(Programs, AreCompiledWithHeadersAndLinked) {
  cl_program header = newProgram("int twice(int x);");
  const char* headerName = "twice.h";
  const std::array units{newProgram("#include \"twice.h\"\nkernel void k(global int* p) { *p = twice(*p); }"),
                         newProgram("int twice(int x) { return 2 * x; }")};
  for (cl_program unit : units)
    EXPECT_OK(clCompileProgram(unit, 0, nullptr, "", 1, &header, &headerName, nullptr, nullptr));
  cl_kernel kernel = kernelOf(
      own(clLinkProgram(context, 0, nullptr, "", 2, units.data(), nullptr, nullptr, &error), clReleaseProgram));
  cl_mem buffer = newBuffer({21});
  EXPECT_OK(setArgument(kernel, 0, buffer));
  EXPECT_OK(launch(kernel, 1));
  EXPECT_EQ(read(buffer), std::vector{42});

  cl_program unresolved = clLinkProgram(context, 0, nullptr, "", 1, units.data(), nullptr, nullptr, &error);
  EXPECT_EQ(error, CL_LINK_PROGRAM_FAILURE);
  std::array<char, 1024> log{};
  EXPECT_OK(clGetProgramBuildInfo(unresolved, device, CL_PROGRAM_BUILD_LOG, log.size(), log.data(), nullptr));
  EXPECT_NE(std::string(log.data()).find("twice"), std::string::npos);
  EXPECT_OK(clReleaseProgram(unresolved));
}

TEST_F(Programs, ComeBackFromTheirBinaries) {
  auto* built = query<cl_program>(clGetKernelInfo, newKernel(kAdd), CL_KERNEL_PROGRAM);
  auto size = query<size_t>(clGetProgramInfo, built, CL_PROGRAM_BINARY_SIZES);
  std::vector<unsigned char> binary(size);
  const unsigned char* bytes = binary.data();
  EXPECT_OK(clGetProgramInfo(built, CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void*>(&bytes), nullptr));

  cl_program copy =
      own(clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, &error), clReleaseProgram);
  EXPECT_OK(clBuildProgram(copy, 0, nullptr, nullptr, nullptr, nullptr));
  EXPECT_EQ(query<cl_uint>(clGetKernelInfo, kernelOf(copy), CL_KERNEL_NUM_ARGS), 2);
  EXPECT_EQ(clBuildProgram(copy, 0, nullptr, nullptr, nullptr, nullptr), CL_INVALID_OPERATION);

  size /= 2;
  cl_int status = CL_SUCCESS;
  EXPECT_EQ(clCreateProgramWithBinary(context, 1, &device, &size, &bytes, &status, &error), nullptr);
  EXPECT_EQ(status, CL_INVALID_BINARY);
}

TEST_F(Launches, ACloneHasItsOwnArguments) {
  cl_kernel kernel = newKernel(kAdd);
  cl_mem buffer = newBuffer({0});
  EXPECT_OK(setArgument(kernel, 0, buffer));
  EXPECT_EQ(launch(kernel, 1), CL_INVALID_KERNEL_ARGS);
  EXPECT_OK(setArgument(kernel, 1, 1));
  cl_kernel clone = own(clCloneKernel(kernel, &error), clReleaseKernel);
  EXPECT_OK(setArgument(clone, 1, 10));
  EXPECT_OK(launch(kernel, 1));
  EXPECT_OK(launch(clone, 1));
  EXPECT_EQ(read(buffer), std::vector{11});
}

TEST_F(Launches, GroupsMustBeUniformOnlyInOpenClC1) {
  const char* source = "kernel void k(global int* p) { p[get_global_id(0)] = get_local_size(0); }";
  cl_mem buffer = newBuffer({0, 0, 0});
  for (const char* options : {"", "-cl-std=CL3.0 -cl-uniform-work-group-size"}) {
    cl_kernel kernel = newKernel(source, options);
    EXPECT_OK(setArgument(kernel, 0, buffer));
    EXPECT_EQ(launch(kernel, 3, 2), CL_INVALID_WORK_GROUP_SIZE);
  }
  cl_kernel kernel = newKernel(source, "-cl-std=CL3.0");
  EXPECT_OK(setArgument(kernel, 0, buffer));
  EXPECT_OK(launch(kernel, 3, 2));
  EXPECT_OK(launch(kernel, 0));
  EXPECT_EQ(read(buffer), (std::vector{2, 2, 1}));
}

TEST_F(Launches, TooMuchPrivateMemoryIsRefused) {
  cl_kernel kernel = newKernel("kernel void k(global int* p) { int huge[1L << 40]; huge[*p] = 1; *p = huge[1]; }");
  EXPECT_OK(setArgument(kernel, 0, newBuffer({1})));
  EXPECT_EQ(launch(kernel, 1), CL_OUT_OF_RESOURCES);
}

TEST_F(Launches, TheRequiredGroupSizeIsUsedAndEnforced) {
  cl_kernel kernel = newKernel(
      "kernel __attribute__((reqd_work_group_size(2, 1, 1))) void k(global int* p) { p[get_global_id(0)] = "
      "get_group_id(0); }");
  cl_mem buffer = newBuffer({9, 9, 9, 9});
  EXPECT_OK(setArgument(kernel, 0, buffer));
  EXPECT_EQ(launch(kernel, 4, 4), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_OK(launch(kernel, 4));
  EXPECT_EQ(read(buffer), (std::vector{0, 0, 1, 1}));
}

}  // namespace
