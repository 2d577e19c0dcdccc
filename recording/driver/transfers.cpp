#include "recording/driver/transfers.h"

#include "recording/driver/driver.h"

namespace clscope::recording {
namespace {

constexpr std::array<size_t, 3> kOrigin{};
constexpr std::string_view kStep = "copying a launch's memory";
/// Below this, a copy costs less than the second command that a mapping needs.
constexpr uint64_t kMappedFromBytes = uint64_t{256} << 10U;

}  // namespace

void Transfers::read(const DeviceMemory& memory, const std::function<void(std::string_view bytes)>& look) {
  if (readInPlace(memory, look)) return;
  const auto bytes = std::make_unique_for_overwrite<char[]>(memory.size);
  copyToHost(memory, bytes.get());
  look({bytes.get(), memory.size});
}

/// Only on a processor: other drivers may keep a copy on the host for each buffer that was ever mapped.
bool Transfers::readInPlace(const DeviceMemory& memory, const std::function<void(std::string_view bytes)>& look) {
  if (memory.size < kMappedFromBytes || memory.object == nullptr || memory.imageRegion || memory.isHiddenFromHost) {
    return false;
  }
  auto* device = query<cl_device_id>(cl_.clGetCommandQueueInfo, queue_, CL_QUEUE_DEVICE);
  const bool isProcessor =
      (query<cl_device_type>(cl_.clGetDeviceInfo, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
  void* mapped = !isProcessor ? nullptr
                              : cl_.clEnqueueMapBuffer(queue_, memory.object, CL_TRUE, CL_MAP_READ, 0, memory.size, 0,
                                                       nullptr, nullptr, nullptr);
  if (mapped == nullptr) return false;
  const auto unmap = [&](void* pointer) {
    cl_.clEnqueueUnmapMemObject(queue_, memory.object, pointer, 0, nullptr, nullptr);
    cl_.clFinish(queue_);
  };
  const std::unique_ptr<void, decltype(unmap)> mapping(mapped, unmap);
  look({static_cast<const char*>(mapped), memory.size});
  return true;
}

void Transfers::copyToHost(const DeviceMemory& memory, char* target) {
  const size_t* region = memory.imageRegion ? memory.imageRegion->data() : nullptr;
  if (memory.svm != nullptr) {
    check(cl_.clEnqueueSVMMemcpy(queue_, CL_TRUE, target, memory.svm, memory.size, 0, nullptr, nullptr), kStep);
  } else if (memory.isHiddenFromHost) {
    const OwnedBuffer staging = stagingBuffer(memory.size, nullptr);
    finish(region != nullptr
               ? cl_.clEnqueueCopyImageToBuffer(queue_, memory.object, staging.get(), kOrigin.data(), region, 0, 0,
                                                nullptr, nullptr)
               : cl_.clEnqueueCopyBuffer(queue_, memory.object, staging.get(), 0, 0, memory.size, 0, nullptr, nullptr));
    copyToHost({.object = staging.get(), .size = memory.size}, target);
  } else if (region != nullptr) {
    check(cl_.clEnqueueReadImage(queue_, memory.object, CL_TRUE, kOrigin.data(), region, 0, 0, target, 0, nullptr,
                                 nullptr),
          kStep);
  } else {
    check(cl_.clEnqueueReadBuffer(queue_, memory.object, CL_TRUE, 0, memory.size, target, 0, nullptr, nullptr), kStep);
  }
}

void Transfers::write(const DeviceMemory& memory, uint64_t offset, std::string_view bytes) {
  const size_t* region = memory.imageRegion ? memory.imageRegion->data() : nullptr;
  const auto [data, size] = std::pair(bytes.data(), bytes.size());
  if (memory.svm != nullptr) {
    void* target = static_cast<char*>(memory.svm) + offset;
    finish(cl_.clEnqueueSVMMemcpy(queue_, CL_FALSE, target, data, size, 0, nullptr, nullptr));
  } else if (memory.isHiddenFromHost) {
    const OwnedBuffer staging = stagingBuffer(size, data);
    finish(region != nullptr
               ? cl_.clEnqueueCopyBufferToImage(queue_, staging.get(), memory.object, 0, kOrigin.data(), region, 0,
                                                nullptr, nullptr)
               : cl_.clEnqueueCopyBuffer(queue_, staging.get(), memory.object, 0, offset, size, 0, nullptr, nullptr));
  } else if (region != nullptr) {
    finish(cl_.clEnqueueWriteImage(queue_, memory.object, CL_FALSE, kOrigin.data(), region, 0, 0, data, 0, nullptr,
                                   nullptr));
  } else {
    finish(cl_.clEnqueueWriteBuffer(queue_, memory.object, CL_FALSE, offset, size, data, 0, nullptr, nullptr));
  }
}

Transfers::OwnedBuffer Transfers::stagingBuffer(uint64_t size, const char* bytes) {
  auto* context = query<cl_context>(cl_.clGetCommandQueueInfo, queue_, CL_QUEUE_CONTEXT);
  const cl_mem_flags flags = bytes != nullptr ? CL_MEM_COPY_HOST_PTR : CL_MEM_READ_WRITE;
  return {create(kStep, cl_.clCreateBuffer, context, flags, size, const_cast<char*>(bytes)), cl_.clReleaseMemObject};
}

void Transfers::finish(cl_int enqueued) {
  check(enqueued, kStep);
  check(cl_.clFinish(queue_), kStep);
}

}  // namespace clscope::recording
