#include <array>
#include <cstdint>
#include <numeric>
#include <random>

#include "tests/api/device_test.h"

namespace {

using Buffers = DeviceTest;
using Images = DeviceTest;
using Svm = DeviceTest;
using Triple = std::array<size_t, 3>;

std::vector<int> counting(size_t count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

TEST_F(Buffers, SubBuffersShareStorageAndInheritFlags) {
  cl_mem parent = newBuffer(counting(64), CL_MEM_READ_ONLY);
  const auto create = [&](cl_mem_flags flags, cl_buffer_region region) {
    return clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region, &error);
  };
  cl_mem part = own(create(0, {128, 8}), clReleaseMemObject);
  EXPECT_EQ(read(part), (std::vector{32, 33}));
  EXPECT_EQ(query<cl_mem_flags>(clGetMemObjectInfo, part, CL_MEM_FLAGS), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR);
  EXPECT_EQ(clEnqueueCopyBuffer(queue, parent, part, 124, 0, 8, 0, nullptr, nullptr), CL_MEM_COPY_OVERLAP);

  create(CL_MEM_READ_WRITE, {0, 8});
  EXPECT_EQ(error, CL_INVALID_VALUE);
  create(0, {4, 8});
  EXPECT_EQ(error, CL_MISALIGNED_SUB_BUFFER_OFFSET);
  create(0, {128, SIZE_MAX - 64});
  EXPECT_EQ(error, CL_INVALID_VALUE);
}

TEST_F(Buffers, RectangularCopiesMatchALoopAndRefuseOnlyTrueOverlap) {
  constexpr size_t kSide = 6;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 200; ++round) {
    Triple region, from, to;
    bool overlaps = true;
    for (size_t d = 0; d < 3; ++d) {
      region[d] = 1 + random() % kSide;
      from[d] = random() % (kSide - region[d] + 1);
      to[d] = random() % (kSide - region[d] + 1);
      overlaps &= from[d] < to[d] + region[d] && to[d] < from[d] + region[d];
    }
    std::vector<int> expected = counting(kSide * kSide * kSide);
    cl_mem buffer = newBuffer(expected);
    for (size_t i = 0; i < region[0] * region[1] * region[2] && !overlaps; ++i) {
      const auto index = [&](const Triple& origin) {
        return ((origin[2] + i / region[0] / region[1]) * kSide + origin[1] + i / region[0] % region[1]) * kSide +
               origin[0] + i % region[0];
      };
      expected[index(to)] = static_cast<int>(index(from));
    }
    for (Triple* sizes : {&region, &from, &to}) (*sizes)[0] *= sizeof(int);
    constexpr size_t kRow = kSide * sizeof(int);
    EXPECT_EQ(clEnqueueCopyBufferRect(queue, buffer, buffer, from.data(), to.data(), region.data(), kRow, kRow * kSide,
                                      kRow, kRow * kSide, 0, nullptr, nullptr),
              overlaps ? CL_MEM_COPY_OVERLAP : CL_SUCCESS);
    ASSERT_EQ(read(buffer), expected);
  }
}

TEST_F(Buffers, FillsAndCopiesThatThreadsShareTouchExactlyTheirRange) {
  constexpr size_t kCount = 1'000'003;
  std::vector<int> expected(kCount, -1);
  cl_mem filled = newBuffer(expected);
  cl_mem copied = newBuffer(expected);
  const std::array pattern{7, 8};
  EXPECT_OK(clEnqueueFillBuffer(queue, filled, pattern.data(), 8, 8, (kCount - 3) * 4, 0, nullptr, nullptr));
  EXPECT_OK(clEnqueueCopyBuffer(queue, filled, copied, 4, 4, (kCount - 1) * 4, 0, nullptr, nullptr));
  for (size_t i = 2; i < kCount - 1; ++i) expected[i] = pattern[i % 2];
  EXPECT_TRUE(read(copied) == expected);
}

TEST_F(Buffers, MapsAreCountedAndUseTheHostsMemory) {
  std::array<int, 4> host{};
  cl_mem buffer =
      own(clCreateBuffer(context, CL_MEM_USE_HOST_PTR | CL_MEM_HOST_WRITE_ONLY, sizeof host, host.data(), &error),
          clReleaseMemObject);
  void* mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 8, 8, 0, nullptr, nullptr, &error);
  EXPECT_EQ(mapped, &host[2]);
  EXPECT_EQ(query<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 1);
  EXPECT_OK(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr));
  EXPECT_EQ(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, 8, 0, nullptr, nullptr, &error), nullptr);
  EXPECT_EQ(error, CL_INVALID_OPERATION);
}

TEST_F(Images, RowsCopyIntoTheLayersOfAnArray) {
  cl_mem plane = newImage({.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 3, .image_height = 2});
  cl_mem array = newImage({.image_type = CL_MEM_OBJECT_IMAGE1D_ARRAY, .image_width = 4, .image_array_size = 3});
  cl_mem result = newBuffer(std::vector<int>(12));
  const Triple zero{0, 0, 0}, inside{1, 1, 0}, planeSize{3, 2, 1}, arraySize{4, 3, 1};
  const std::array<int, 4> color{-1};
  EXPECT_OK(clEnqueueFillImage(queue, array, color.data(), zero.data(), arraySize.data(), 0, nullptr, nullptr));
  EXPECT_OK(clEnqueueWriteImage(queue, plane, CL_TRUE, zero.data(), planeSize.data(), 40, 0, counting(20).data(), 0,
                                nullptr, nullptr));
  EXPECT_OK(clEnqueueCopyImage(queue, plane, array, zero.data(), inside.data(), planeSize.data(), 0, nullptr, nullptr));
  EXPECT_OK(clEnqueueCopyImageToBuffer(queue, array, result, zero.data(), arraySize.data(), 0, 0, nullptr, nullptr));
  EXPECT_EQ(read(result), (std::vector{-1, -1, -1, -1, -1, 0, 1, 2, -1, 10, 11, 12}));
  EXPECT_EQ(clEnqueueFillImage(queue, array, color.data(), inside.data(), arraySize.data(), 0, nullptr, nullptr),
            CL_INVALID_VALUE);
}

TEST_F(Images, AFillRoundsSaturatesAndOrdersItsChannels) {
  cl_mem buffer = newBuffer({0});
  cl_mem image = newImage({.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 1, .buffer = buffer},
                          {CL_BGRA, CL_UNORM_INT8});
  const std::array color{2.0F, 0.5F, -1.0F, 0.2F};
  const Triple zero{0, 0, 0}, one{1, 1, 1};
  EXPECT_OK(clEnqueueFillImage(queue, image, color.data(), zero.data(), one.data(), 0, nullptr, nullptr));
  EXPECT_EQ(read(buffer), std::vector{0x33ff8000});
}

TEST_F(Images, BadDescriptionsGetTheirOwnCodes) {
  const auto errorFor = [&](cl_image_format format, size_t width, size_t rowPitch) {
    const cl_image_desc descriptor{
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = 1, .image_row_pitch = rowPitch};
    EXPECT_EQ(clCreateImage(context, 0, &format, &descriptor, nullptr, &error), nullptr);
    return error;
  };
  EXPECT_EQ(errorFor({CL_BGRA, CL_FLOAT}, 1, 0), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(errorFor({CL_RGB, CL_UNORM_SHORT_565}, 1, 0), CL_IMAGE_FORMAT_NOT_SUPPORTED);
  EXPECT_EQ(errorFor({CL_R, CL_FLOAT}, 1 << 20, 0), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(errorFor({CL_R, CL_FLOAT}, 1, 4), CL_INVALID_IMAGE_DESCRIPTOR);
}

TEST_F(Svm, AKernelFollowsPointersBetweenBlocks) {
  auto* values = static_cast<int*>(clSVMAlloc(context, 0, 16, 4096));
  auto* table = static_cast<int**>(clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof(int*), 0));
  EXPECT_EQ(reinterpret_cast<uintptr_t>(values) % 4096, 0);
  const int seven = 7;
  EXPECT_OK(clEnqueueSVMMemFill(queue, values, &seven, 4, 16, 0, nullptr, nullptr));
  EXPECT_EQ(clEnqueueSVMMemFill(queue, values + 1, &seven, 4, 16, 0, nullptr, nullptr), CL_INVALID_VALUE);
  *table = values + 2;

  cl_kernel kernel = newKernel("kernel void k(global int* global* table) { **table += 1; }", "-cl-std=CL3.0");
  EXPECT_EQ(clSetKernelArgSVMPointer(kernel, 0, &seven), CL_INVALID_ARG_VALUE);
  EXPECT_OK(clSetKernelArgSVMPointer(kernel, 0, static_cast<void*>(table)));
  EXPECT_OK(launch(kernel, 1));
  std::vector<int> result(4);
  EXPECT_OK(clEnqueueSVMMemcpy(queue, CL_TRUE, result.data(), values, 16, 0, nullptr, nullptr));
  EXPECT_EQ(result, (std::vector{7, 7, 8, 7}));
  std::array<void*, 2> blocks{values, static_cast<void*>(table)};
  EXPECT_OK(clEnqueueSVMFree(queue, 2, blocks.data(), nullptr, nullptr, 0, nullptr, nullptr));
  EXPECT_EQ(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, values, 4, 0, nullptr, nullptr), CL_INVALID_VALUE);
}

}  // namespace
