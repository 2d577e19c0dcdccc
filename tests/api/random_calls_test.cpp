// Calls with good and bad handles and sizes, mixed at random: a bad handle is always refused, and nothing crashes.
#include <array>
#include <cstdint>
#include <random>

#include "tests/api/device_test.h"

namespace {

class RandomCalls : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    buffer_ = newBuffer(std::vector<int>(64));
    image_ = newImage({.image_type = CL_MEM_OBJECT_IMAGE3D, .image_width = 8, .image_height = 8, .image_depth = 8});
    kernel_ = newKernel("kernel void k(global int* p, local int* scratch) {}");
    EXPECT_OK(clEnqueueMarker(queue, &event_));
    own(event_, clReleaseEvent);
    cl_mem releasedBuffer = clCreateBuffer(context, 0, 4, nullptr, nullptr);
    cl_command_queue releasedQueue = clCreateCommandQueue(context, device, 0, nullptr);
    cl_event releasedEvent = clCreateUserEvent(context, nullptr);
    cl_kernel releasedKernel = clCloneKernel(kernel_, nullptr);
    EXPECT_OK(clReleaseMemObject(releasedBuffer) | clReleaseCommandQueue(releasedQueue) |
              clReleaseEvent(releasedEvent) | clReleaseKernel(releasedKernel));
    badHandles_ = {nullptr, releasedBuffer, releasedQueue, releasedEvent, releasedKernel, platform, device};
  }

  template <class Handle>
  Handle maybe(Handle good) {
    if (random_() % 8 != 0) return good;
    gaveBadHandle_ = true;
    return static_cast<Handle>(badHandles_[random_() % badHandles_.size()]);
  }

  cl_mem anyMemory() { return maybe(random_() % 2 == 0 ? buffer_ : image_); }

  /// Small enough for the host's memory, or so large that sums and products with it overflow.
  size_t size() {
    constexpr std::array<size_t, 4> kHuge{SIZE_MAX, SIZE_MAX - 3, SIZE_MAX / 2 + 1, SIZE_MAX / 4 + 1};
    constexpr std::array<size_t, 8> kSmall{0, 0, 1, 1, 2, 4, 4, 16};
    return random_() % 12 == 0 ? kHuge[random_() % kHuge.size()] : kSmall[random_() % kSmall.size()];
  }

  const size_t* sizes() {
    auto& triple = triples_[nextTriple_++ % triples_.size()];
    triple = {size(), size(), size()};
    return random_() % 16 == 0 ? nullptr : triple.data();
  }

  void* host() { return random_() % 16 == 0 ? nullptr : host_.data(); }

  const cl_event* waitList() {
    awaited_ = maybe(event_);
    return &awaited_;
  }

  cl_int releaseIfMade(cl_mem made) { return made != nullptr ? clReleaseMemObject(made) : error; }

  cl_int createImage() {
    const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
    const auto type = static_cast<cl_mem_object_type>(CL_MEM_OBJECT_BUFFER + random_() % 8);
    const cl_image_desc descriptor{type, size(), size(), size(), size(), size(), size()};
    return releaseIfMade(clCreateImage(maybe(context), CL_MEM_COPY_HOST_PTR, &format, &descriptor, host(), &error));
  }

  cl_int mapAndUnmap() {
    void* mapped = clEnqueueMapBuffer(maybe(queue), anyMemory(), CL_TRUE, random_() % 8, size(), size(), 1, waitList(),
                                      nullptr, &error);
    return mapped != nullptr ? clEnqueueUnmapMemObject(queue, buffer_, mapped, 0, nullptr, nullptr) : error;
  }

  cl_int callAny() {
    const cl_buffer_region region{size(), size()};
    switch (random_() % 16) {
      case 0:
        return clEnqueueReadBuffer(maybe(queue), anyMemory(), CL_TRUE, size(), size(), host(), 1, waitList(), nullptr);
      case 1:
        return clEnqueueCopyBuffer(maybe(queue), anyMemory(), anyMemory(), size(), size(), size(), 1, waitList(),
                                   nullptr);
      case 2:
        return clEnqueueFillBuffer(maybe(queue), anyMemory(), host(), size(), size(), size(), 1, waitList(), nullptr);
      case 3:
        return clEnqueueReadBufferRect(maybe(queue), maybe(buffer_), CL_TRUE, sizes(), sizes(), sizes(), size(), 0,
                                       size(), 0, host(), 0, nullptr, nullptr);
      case 4:
        return clEnqueueCopyBufferRect(maybe(queue), buffer_, buffer_, sizes(), sizes(), sizes(), size(), size(),
                                       size(), size(), 0, nullptr, nullptr);
      case 5:
        return clEnqueueReadImage(maybe(queue), anyMemory(), CL_TRUE, sizes(), sizes(), size(), size(), host(), 0,
                                  nullptr, nullptr);
      case 6:
        return clEnqueueCopyImage(maybe(queue), anyMemory(), anyMemory(), sizes(), sizes(), sizes(), 0, nullptr,
                                  nullptr);
      case 7:
        return clEnqueueCopyBufferToImage(maybe(queue), anyMemory(), anyMemory(), size(), sizes(), sizes(), 0, nullptr,
                                          nullptr);
      case 8: return releaseIfMade(clCreateBuffer(maybe(context), random_() % 64, size(), host(), &error));
      case 9: return releaseIfMade(clCreateSubBuffer(anyMemory(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &error));
      case 10: return createImage();
      case 11: return mapAndUnmap();
      case 12: return clSetKernelArg(maybe(kernel_), random_() % 3, size(), nullptr);
      case 13: return clGetMemObjectInfo(anyMemory(), CL_MEM_TYPE + random_() % 12, size(), host(), nullptr);
      case 14: return clWaitForEvents(1, waitList());
      default:
        return clEnqueueSVMMemcpy(maybe(queue), CL_TRUE, host(), host_.data() + 8, size(), 1, waitList(), nullptr);
    }
  }

  bool gaveBadHandle_ = false;

 private:
  std::mt19937 random_{20};  // NOLINT(bugprone-random-generator-seed)
  cl_mem buffer_ = nullptr;
  cl_mem image_ = nullptr;
  cl_kernel kernel_ = nullptr;
  cl_event event_ = nullptr;
  cl_event awaited_ = nullptr;
  std::vector<void*> badHandles_;
  std::array<std::array<size_t, 3>, 3> triples_{};
  size_t nextTriple_ = 0;
  std::vector<char> host_ = std::vector<char>(1 << 16);
};

TEST_F(RandomCalls, BadHandlesAreRefusedAndOtherMemoryIsLeftAlone) {
  const std::vector<int> bystander(64, 0x5a5a5a5a);
  cl_mem untouched = newBuffer(bystander);
  int successes = 0;
  for (int call = 0; call < 10000; ++call) {
    gaveBadHandle_ = false;
    const cl_int code = callAny();
    ASSERT_FALSE(gaveBadHandle_ && code == CL_SUCCESS) << "call " << call;
    ASSERT_NE(code, CL_OUT_OF_HOST_MEMORY) << "call " << call;
    successes += code == CL_SUCCESS ? 1 : 0;
  }
  EXPECT_GT(successes, 1000);
  EXPECT_EQ(read(untouched), bystander);
}

}  // namespace
