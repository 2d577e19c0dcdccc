#include "tools/launcher/recordings/replay_memory.h"

#include <algorithm>
#include <set>

#include "recording/driver/driver.h"
#include "recording/format/hash.h"

namespace clscope::launcher {
namespace {

using recording::create;
using recording::DeviceMemory;
using recording::Launch;
using recording::Memory;
using recording::MemoryKind;
using recording::Range;

/// The largest built-in type. A value that differs in one byte counts as written in all of them.
constexpr uint64_t kPatchBytes = 128;

cl_mem_flags flagsOf(recording::Access access) {
  // In the order of Access.
  return std::array<cl_mem_flags, 3>{CL_MEM_READ_WRITE, CL_MEM_READ_ONLY,
                                     CL_MEM_WRITE_ONLY}[static_cast<size_t>(access)];
}

Memory wholeOf(const Memory& memory) {
  if (!memory.parent) return memory;
  return {.size = memory.parent->size, .access = memory.parent->access, .createdAt = memory.parent->createdAt};
}

Range placeOf(const Memory& memory) {
  const uint64_t offset = memory.parent ? memory.parent->offset : 0;
  return {offset, offset + memory.size};
}

bool overlapsAnother(const Launch& launch, const Memory& memory) {
  return std::ranges::any_of(launch.memory, [&](const Memory& other) {
    return &other != &memory && other.allocation == memory.allocation && placeOf(other).begin < placeOf(memory).end &&
           placeOf(memory).begin < placeOf(other).end;
  });
}

void addRange(std::vector<Range>& ranges, uint64_t begin, uint64_t end) {
  if (!ranges.empty() && ranges.back().end == begin) {
    ranges.back().end = end;
  } else if (begin != end) {
    ranges.push_back({begin, end});
  }
}

}  // namespace

ReplayMemory::ReplayMemory(const ReplayDevice& device, const recording::Recording& recording,
                           const std::vector<const Launch*>& launches)
    : device_(device), recording_(recording), transfers_(device.cl, device.queue.get()) {
  for (const Launch* launch : launches) {
    for (const Memory& memory : launch->memory) lastUses_[keyOf(*launch, memory)] = launch;
  }
}

ReplayMemory::Key ReplayMemory::keyOf(const Launch& launch, const Memory& memory) {
  return {launch.process, memory.allocation};
}

ReplayMemory::Allocation& ReplayMemory::allocationFor(const Launch& launch, const Memory& memory) {
  Allocation allocation{.shape = wholeOf(memory)};
  const Memory& whole = allocation.shape;
  if (const auto known = allocations_.find(keyOf(launch, memory)); known != allocations_.end()) {
    if (known->second.shape.hasShapeOf(whole)) return known->second;
    throw recording::Damage(recording_.path() + '/' + recording::logName(launch.process),
                            "an allocation changes its size");
  }
  const cl_icd_dispatch& cl = device_.cl;
  cl_context context = device_.context.get();
  device_.standIn(launch, whole.createdAt);
  if (whole.kind == MemoryKind::Image) {
    createImage(allocation);
  } else if (whole.kind == MemoryKind::Buffer) {
    allocation.object = {createBuffer(whole.access, whole.size), cl.clReleaseMemObject};
  } else {
    const bool hasSvm = recording::query<cl_bitfield>(cl.clGetDeviceInfo, device_.id, CL_DEVICE_SVM_CAPABILITIES) != 0;
    void* block = hasSvm ? cl.clSVMAlloc(context, flagsOf(whole.access), whole.size, 0) : nullptr;
    if (block == nullptr) throw std::runtime_error("this device cannot allocate its shared virtual memory");
    allocation.storage = {block, [&cl, context](void* freed) { cl.clSVMFree(context, freed); }};
  }
  return allocations_.emplace(keyOf(launch, memory), std::move(allocation)).first->second;
}

cl_mem ReplayMemory::createBuffer(recording::Access access, uint64_t size) const {
  return create("creating a buffer", device_.cl.clCreateBuffer, device_.context.get(), flagsOf(access), size, nullptr);
}

void ReplayMemory::createImage(Allocation& allocation) const {
  const cl_icd_dispatch& cl = device_.cl;
  const recording::Image& image = *allocation.shape.image;
  const auto [width, rows, slices] = image.region;
  cl_image_desc description{.image_type = image.type, .image_width = width};
  if (image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY) description.image_array_size = rows;
  if (image.type == CL_MEM_OBJECT_IMAGE2D_ARRAY) description.image_array_size = slices;
  if (image.type == CL_MEM_OBJECT_IMAGE3D) description.image_depth = slices;
  if (image.type < CL_MEM_OBJECT_IMAGE1D) description.image_height = rows;
  if (image.type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    description.buffer = createBuffer(recording::Access::ReadWrite, allocation.shape.size);
    allocation.storage = std::shared_ptr<_cl_mem>(description.buffer, cl.clReleaseMemObject);
  }
  const cl_image_format format{image.channelOrder, image.channelType};
  allocation.object = {create("creating an image", cl.clCreateImage, device_.context.get(),
                              flagsOf(allocation.shape.access), &format, &description, nullptr),
                       cl.clReleaseMemObject};
  if (recording::query<size_t>(cl.clGetImageInfo, allocation.object.get(), CL_IMAGE_ELEMENT_SIZE) != image.pixelBytes) {
    throw std::runtime_error("an image's pixels have another size on this device");
  }
}

/// Null where this device would not take the offset, and a buffer of its own will do.
cl_mem ReplayMemory::createPart(const Launch& launch, const Memory& memory, cl_mem whole) const {
  device_.standIn(launch, memory.createdAt);
  const cl_buffer_region region{memory.parent->offset, memory.size};
  const auto bits = recording::query<cl_uint>(device_.cl.clGetDeviceInfo, device_.id, CL_DEVICE_MEM_BASE_ADDR_ALIGN);
  if (region.origin % std::max(bits / 8, 1U) != 0 && !overlapsAnother(launch, memory)) return nullptr;
  return create("creating a sub-buffer", device_.cl.clCreateSubBuffer, whole, flagsOf(memory.access),
                CL_BUFFER_CREATE_TYPE_REGION, &region);
}

DeviceMemory ReplayMemory::viewOf(const Launch& launch, const Memory& memory) {
  Allocation& allocation = allocationFor(launch, memory);
  allocation.hasSeenAllWriters &= allocation.writers == memory.earlierWriters;
  DeviceMemory view{.object = allocation.object.get(), .size = memory.size};
  if (memory.kind == MemoryKind::Svm) view.svm = allocation.storage.get();
  if (memory.image) view.imageRegion = memory.image->region;
  if (!memory.parent) return view;

  view.object = createPart(launch, memory, view.object);
  if (view.object == nullptr) {
    view.object = createBuffer(memory.access, memory.size);
    allocation.hasSeenAllWriters = false;
  }
  parts_.emplace_back(view.object, device_.cl.clReleaseMemObject);
  return view;
}

const std::vector<DeviceMemory>& ReplayMemory::restore(const Launch& launch) {
  for (const Memory& memory : launch.memory) {
    void* address = addresses_.emplace_back(views_.emplace_back(viewOf(launch, memory)).svm);
    if (address != nullptr) blocks_[reinterpret_cast<uintptr_t>(address)] = views_.size() - 1;
  }
  device_.standIn(launch, launch.stack);
  for (size_t index = 0; index < views_.size(); ++index) fill(launch, index);
  return views_;
}

void ReplayMemory::countAsWriter(const Launch& launch) {
  std::set<Key> outputs;
  for (const Memory& memory : launch.memory) {
    if (memory.isOutput) outputs.insert(keyOf(launch, memory));
  }
  for (const Key& key : outputs) ++allocations_.at(key).writers;
}

/// A launch that was left out may have written any byte.
ReplayMemory::Held ReplayMemory::heldAs(const Launch& launch, size_t index, const recording::Hash& hash) const {
  const Memory& memory = launch.memory[index];
  const bool knowsUnwritten = device_.emulator != nullptr && allocations_.at(keyOf(launch, memory)).hasSeenAllWriters;
  return {hash, knowsUnwritten ? memory.unwritten : std::vector<Range>()};
}

void ReplayMemory::fill(const Launch& launch, size_t index) {
  const Memory& memory = launch.memory[index];
  const Held wanted = heldAs(launch, index, memory.before.hash);
  Held& held = allocations_.at(keyOf(launch, memory)).held;
  if (std::exchange(held, {}) == wanted && !memory.parent && memory.before.pointers.empty()) return;

  const std::string bytes = restorePointers(recording_.load(launch, index, memory.before), addresses_);
  const std::vector<Range> ranges = rangesToWrite(memory, views_[index], bytes, wanted.unwritten);
  for (const auto [begin, end] : memory.image && !ranges.empty() ? std::vector{Range{0, memory.size}} : ranges) {
    transfers_.write(views_[index], begin, std::string_view(bytes).substr(begin, end - begin));
  }
}

/// What the host never wrote is left alone, and so stays as defined as the replayed kernels have left it, except where
/// it does not hold the recorded bytes.
std::vector<Range> ReplayMemory::rangesToWrite(const Memory& memory, const DeviceMemory& view, std::string_view bytes,
                                               const std::vector<Range>& unwritten) {
  std::vector<Range> ranges;
  uint64_t done = 0;
  const auto addDifferences = [&](std::string_view held) {
    for (const auto [begin, end] : unwritten) {
      addRange(ranges, std::exchange(done, end), begin);
      // With no kernel to explain a difference, something wrote there unseen, and may have written zeros too.
      const uint64_t step = memory.earlierWriters == 0 ? end : kPatchBytes;
      for (uint64_t from = begin, to = 0; from < end; from = to) {
        to = std::min(end, (from / step + 1) * step);
        if (held.substr(from, to - from) != bytes.substr(from, to - from)) addRange(ranges, from, to);
      }
    }
  };
  if (!unwritten.empty()) transfers_.read(view, addDifferences);
  addRange(ranges, done, memory.size);
  return ranges;
}

std::optional<recording::PortableBytes> ReplayMemory::readIfNot(const Launch& launch, size_t index,
                                                                const recording::Snapshot& expected) {
  recording::SvmDirectory directory;
  if (!blocks_.empty()) {
    directory.addresses = {blocks_.begin()->first, blocks_.rbegin()->first + views_[blocks_.rbegin()->second].size};
  }
  directory.locate = [&](uint64_t address) -> std::optional<recording::SvmPlace> {
    const auto& [start, block] = *std::prev(blocks_.upper_bound(address));
    if (address - start > views_[block].size) return std::nullopt;
    return recording::SvmPlace{block, address - start};
  };
  std::optional<recording::PortableBytes> found;
  transfers_.read(views_[index], [&](std::string_view bytes) {
    found = abstractPointers(bytes, directory);
    if (found) return;
    const recording::Snapshot snapshot{recording::hashOf(bytes), {}};
    const Memory& memory = launch.memory[index];
    if (!memory.parent) allocations_.at(keyOf(launch, memory)).held = heldAs(launch, index, snapshot.hash);
    if (snapshot != expected) found = {std::string(bytes), {}};
  });
  return found;
}

void ReplayMemory::finish(const Launch& launch) {
  parts_.clear();
  views_.clear();
  addresses_.clear();
  blocks_.clear();
  for (const Memory& memory : launch.memory) {
    if (lastUses_.at(keyOf(launch, memory)) == &launch) allocations_.erase(keyOf(launch, memory));
  }
}

}  // namespace clscope::launcher
