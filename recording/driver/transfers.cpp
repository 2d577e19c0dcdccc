#include "recording/driver/transfers.h"

#include <atomic>

#include "recording/driver/driver.h"
#include "support/scope_exit.h"

namespace clscope::recording {
namespace {

constexpr std::array<size_t, 3> kOrigin{};
constexpr std::string_view kStep = "copying a launch's memory";
/// Below this, a copy costs less than the second command that a mapping needs.
constexpr uint64_t kMappedFromBytes = uint64_t{256} << 10U;

/// Host memory for one read. The largest block so far is kept, since fresh pages cost more than the copy itself.
class Scratch {
 public:
  explicit Scratch(uint64_t size) : block_(kept.exchange(nullptr)) {
    if (block_ && block_->size >= size) return;
    block_.reset();
    block_ = std::make_unique<Block>(Block{std::make_unique_for_overwrite<char[]>(size), size});
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { block_.reset(kept.exchange(block_.release())); }

  char* data() const { return block_->bytes.get(); }

 private:
  struct Block {
    std::unique_ptr<char[]> bytes;
    uint64_t size;
  };

  static inline std::atomic<Block*> kept = nullptr;
  std::unique_ptr<Block> block_;
};

}  // namespace

void Transfers::read(const DeviceMemory& memory, const std::function<void(std::string_view bytes)>& look) {
  if (readInPlace(memory, look)) return;
  const Scratch scratch(memory.size);
  copyToHost(memory, scratch.data());
  look({scratch.data(), memory.size});
}

/// Only on a processor: other drivers may keep a copy on the host for each buffer that was ever mapped.
bool Transfers::readInPlace(const DeviceMemory& memory, const std::function<void(std::string_view bytes)>& look) {
  if (memory.size < kMappedFromBytes || memory.object == nullptr || memory.imageRegion || memory.isHiddenFromHost ||
      memory.mayBeMappedByOthers) {
    return false;
  }
  auto* device = query<cl_device_id>(cl_.clGetCommandQueueInfo, queue_, CL_QUEUE_DEVICE);
  const bool isProcessor =
      (query<cl_device_type>(cl_.clGetDeviceInfo, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
  void* mapped = !isProcessor ? nullptr
                              : cl_.clEnqueueMapBuffer(queue_, memory.object, CL_TRUE, CL_MAP_READ, memory.offset,
                                                       memory.size, 0, nullptr, nullptr, nullptr);
  if (mapped == nullptr) return false;
  const ScopeExit unmap([&] {
    cl_.clEnqueueUnmapMemObject(queue_, memory.object, mapped, 0, nullptr, nullptr);
    cl_.clFinish(queue_);
  });
  look({static_cast<const char*>(mapped), memory.size});
  return true;
}

void Transfers::copyToHost(const DeviceMemory& memory, char* target) {
  const size_t* region = memory.imageRegion ? memory.imageRegion->data() : nullptr;
  if (memory.svm != nullptr) {
    check(cl_.clEnqueueSVMMemcpy(queue_, CL_TRUE, target, memory.svm, memory.size, 0, nullptr, nullptr), kStep);
  } else if (memory.isHiddenFromHost) {
    const OwnedBuffer staging = stagingBuffer(memory.size, nullptr);
    finish(region != nullptr ? cl_.clEnqueueCopyImageToBuffer(queue_, memory.object, staging.get(), kOrigin.data(),
                                                              region, 0, 0, nullptr, nullptr)
                             : cl_.clEnqueueCopyBuffer(queue_, memory.object, staging.get(), memory.offset, 0,
                                                       memory.size, 0, nullptr, nullptr));
    copyToHost({.object = staging.get(), .size = memory.size}, target);
  } else if (region != nullptr) {
    check(cl_.clEnqueueReadImage(queue_, memory.object, CL_TRUE, kOrigin.data(), region, 0, 0, target, 0, nullptr,
                                 nullptr),
          kStep);
  } else {
    check(cl_.clEnqueueReadBuffer(queue_, memory.object, CL_TRUE, memory.offset, memory.size, target, 0, nullptr,
                                  nullptr),
          kStep);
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
    finish(region != nullptr ? cl_.clEnqueueCopyBufferToImage(queue_, staging.get(), memory.object, 0, kOrigin.data(),
                                                              region, 0, nullptr, nullptr)
                             : cl_.clEnqueueCopyBuffer(queue_, staging.get(), memory.object, 0, memory.offset + offset,
                                                       size, 0, nullptr, nullptr));
  } else if (region != nullptr) {
    finish(cl_.clEnqueueWriteImage(queue_, memory.object, CL_FALSE, kOrigin.data(), region, 0, 0, data, 0, nullptr,
                                   nullptr));
  } else {
    finish(cl_.clEnqueueWriteBuffer(queue_, memory.object, CL_FALSE, memory.offset + offset, size, data, 0, nullptr,
                                    nullptr));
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
