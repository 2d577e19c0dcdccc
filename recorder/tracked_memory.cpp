#include "recorder/tracked_memory.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "recorder/layer.h"

namespace clscope::recorder {
namespace {

using recording::Access;
using recording::MemoryKind;

/// Further ranges count as written, which can hide a finding but never make one.
constexpr size_t kMaxRanges = 256;
constexpr cl_mem_flags kHostAccessFlags = CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY;

struct Registry {
  std::unordered_map<cl_mem, Tracked> objects;
  std::map<uintptr_t, Tracked> blocks;
  recording::Range addresses{UINT64_MAX, 0};
  uint64_t allocations = 0;
  uint64_t unscannedLaunches = 0;
};

Registry& registry() {
  static Registry& instance = *new Registry;
  return instance;
}

Access accessOf(cl_mem_flags flags) {
  if ((flags & CL_MEM_READ_ONLY) != 0) return Access::ReadOnly;
  return (flags & CL_MEM_WRITE_ONLY) != 0 ? Access::WriteOnly : Access::ReadWrite;
}

runtime::HostStack creationStack() {
  return manifest().hashesOnly ? runtime::HostStack() : runtime::HostStack::capture();
}

recording::Image describeImage(cl_mem object, cl_mem_object_type type) {
  const auto size = [&](cl_image_info name) {
    return std::max<uint64_t>(query<size_t>(next.clGetImageInfo, object, name), 1);
  };
  const auto format = query<cl_image_format>(next.clGetImageInfo, object, CL_IMAGE_FORMAT);
  const uint64_t rows = size(type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_HEIGHT);
  const uint64_t slices = size(type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_DEPTH);
  return {type,
          format.image_channel_order,
          format.image_channel_data_type,
          size(CL_IMAGE_ELEMENT_SIZE),
          {size(CL_IMAGE_WIDTH), rows, slices}};
}

void addStorage(TrackedMemory& memory, bool isUnwritten, bool gainedCopyFlag) {
  const auto lock = lockState();
  memory.description.allocation = ++registry().allocations;
  memory.storage = std::make_shared<Storage>(Storage{RangeSet(isUnwritten ? memory.description.size : 0), 0,
                                                     registry().unscannedLaunches, memory.createdAt, gainedCopyFlag});
}

void makePartOf(const TrackedMemory& parent, TrackedMemory& memory) {
  const auto offset = query<size_t>(next.clGetMemObjectInfo, memory.device.object, CL_MEM_OFFSET);
  memory.description.allocation = parent.description.allocation;
  memory.description.parent = {offset, parent.description.size, parent.description.access};
  memory.storage = parent.storage;
  // Reading a new sub-buffer on NVIDIA's driver can wipe it, so its bytes go through the parent. clscope's device would
  // refuse a parent that the program has released.
  if (plan().isOnEmulator) return;
  memory.device = parent.device;
  memory.device.offset = offset;
}

void forgetObject(cl_mem object, void* /*unused*/) {
  const auto lock = lockState();
  registry().objects.erase(object);
}

uint64_t writersOf(const TrackedMemory& memory) {
  const uint64_t unscanned = registry().unscannedLaunches - memory.storage->unscannedAtCreation;
  return memory.storage->writers + (memory.description.kind == MemoryKind::Svm ? unscanned : 0);
}

}  // namespace

Tracked trackObject(cl_mem object, bool isUnwritten, bool gainedCopyFlag) {
  const auto type = query<cl_mem_object_type>(next.clGetMemObjectInfo, object, CL_MEM_TYPE);
  if (type == 0 || type == CL_MEM_OBJECT_PIPE) return nullptr;
  const auto flags = query<cl_mem_flags>(next.clGetMemObjectInfo, object, CL_MEM_FLAGS);
  const Tracked parent = findObject(query<cl_mem>(next.clGetMemObjectInfo, object, CL_MEM_ASSOCIATED_MEMOBJECT));

  TrackedMemory memory{.createdAt = creationStack()};
  recording::Memory& description = memory.description;
  description.access = accessOf(flags);
  description.size = query<size_t>(next.clGetMemObjectInfo, object, CL_MEM_SIZE);
  if (type != CL_MEM_OBJECT_BUFFER) {
    description.kind = MemoryKind::Image;
    const recording::Image& image = description.image.emplace(describeImage(object, type));
    description.size = image.pixelBytes * image.region[0] * image.region[1] * image.region[2];
    memory.device.imageRegion = image.region;
    // Writes through the image are not followed into the buffer behind it.
    noteWholeWrite(parent);
  }
  memory.device.object = object;
  memory.device.isHiddenFromHost = (flags & kHostAccessFlags) != 0;
  if (parent && !description.image) {
    makePartOf(*parent, memory);
  } else {
    addStorage(memory, isUnwritten, parent ? parent->storage->gainedCopyFlag : gainedCopyFlag);
  }
  memory.device.size = description.size;

  recording::check(next.clSetMemObjectDestructorCallback(object, forgetObject, nullptr), "following a memory object");
  const auto lock = lockState();
  return registry().objects[object] = std::make_shared<const TrackedMemory>(std::move(memory));
}

void trackSvm(void* block, size_t size, cl_svm_mem_flags flags) {
  TrackedMemory memory{.device = {.svm = block, .size = size},
                       .description = {.kind = MemoryKind::Svm, .size = size, .access = accessOf(flags)},
                       .createdAt = creationStack(),
                       .hasSvmAtomics = (flags & CL_MEM_SVM_ATOMICS) != 0};
  addStorage(memory, (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) == 0, false);
  const auto start = reinterpret_cast<uintptr_t>(block);
  const auto lock = lockState();
  registry().blocks[start] = std::make_shared<const TrackedMemory>(std::move(memory));
  recording::Range& addresses = registry().addresses;
  addresses = {std::min(addresses.begin, start), std::max(addresses.end, start + size)};
}

void forgetSvm(const void* block) {
  const auto lock = lockState();
  registry().blocks.erase(reinterpret_cast<uintptr_t>(block));
}

Tracked findObject(cl_mem object) {
  const auto lock = lockState();
  const auto found = registry().objects.find(object);
  return found != registry().objects.end() ? found->second : nullptr;
}

Tracked findSvm(const void* address) {
  const auto place = reinterpret_cast<uintptr_t>(address);
  const auto lock = lockState();
  auto block = registry().blocks.upper_bound(place);
  if (block == registry().blocks.begin()) return nullptr;
  --block;
  return place - block->first <= block->second->device.size ? block->second : nullptr;
}

recording::Range svmAddresses() {
  const auto lock = lockState();
  return registry().addresses;
}

void noteMapping(const Tracked& memory) {
  const auto lock = lockState();
  if (memory) memory->storage->wasMapped = true;
}

bool wasMapped(const TrackedMemory& memory) {
  const auto lock = lockState();
  return memory.storage->wasMapped;
}

void noteWrite(const Tracked& memory, uint64_t offset, uint64_t size) {
  if (!memory) return;
  const auto lock = lockState();
  memory->storage->unwritten.remove(memory->start() + offset, size);
}

void noteWholeWrite(const Tracked& memory) {
  if (memory) noteWrite(memory, 0, memory->device.size);
}

void noteCopy(const Tracked& source, uint64_t sourceOffset, const Tracked& target, uint64_t offset, uint64_t size) {
  std::vector<recording::Range> gaps;
  if (source) {
    const auto lock = lockState();
    if (writersOf(*source) == 0)
      gaps = source->storage->unwritten.within(source->start() + sourceOffset, size, kMaxRanges);
  }
  gaps.push_back({size, size});
  uint64_t done = 0;
  for (const auto [begin, end] : gaps) {
    noteWrite(target, offset + done, begin - done);
    done = end;
  }
}

void noteLaunch(std::span<const Tracked> reached, std::span<recording::Memory> descriptions, bool scanned) {
  std::set<Storage*> outputs;
  const auto lock = lockState();
  for (size_t index = 0; index < reached.size(); ++index) {
    const TrackedMemory& memory = *reached[index];
    descriptions[index].unwritten = memory.storage->unwritten.within(memory.start(), memory.device.size, kMaxRanges);
    descriptions[index].earlierWriters = writersOf(memory);
    if (descriptions[index].isOutput) outputs.insert(memory.storage.get());
  }
  for (Storage* storage : outputs) ++storage->writers;
  if (!scanned) ++registry().unscannedLaunches;
}

}  // namespace clscope::recorder
