#include "runtime/checks/launch_objects.h"

#include <algorithm>
#include <cstring>

#include "runtime/launch/kernel_code.h"

namespace clscope::runtime {
namespace {

using compiler::kElsewhere;
using compiler::MemoryObject;
using compiler::ObjectKind;

void noteUse(Storage& storage, const MemoryObject& object, uint64_t granule) {
  storage.isRead |= object.isRead;
  storage.isWritten |= object.isWritten;
  storage.cellShift = std::min<unsigned>(storage.cellShift, std::countr_zero(granule));
}

void restrict(LaunchObject& object, const Region& region) {
  object.freedAt = region.allocation->freedAt();
  object.readLimit = region.kernelMayRead && !object.freedAt ? object.size : 0;
  object.writeLimit = region.kernelMayWrite && !object.freedAt ? object.size : 0;
  for (MappedRange& range : region.allocation->mappedRanges()) {
    if (range.offset >= region.offset + region.size || range.offset + range.size <= region.offset) continue;
    const uint64_t before = std::max(range.offset, region.offset) - region.offset;
    object.writeLimit = std::min(object.writeLimit, before);
    if (range.forWriting) object.readLimit = std::min(object.readLimit, before);
    object.mapped.push_back(std::move(range));
  }
}

}  // namespace

void Storage::recordFootprint() {
  cellsRead = Bitmap(cellCount());
  cellsWritten = Bitmap(cellCount());
}

bool LaunchObject::isUnrestricted(const compiler::Site& site) const {
  return (!site.reads() || readLimit == size) && (!site.writes() || writeLimit == size);
}

LaunchObjects::LaunchObjects(const Launch& launch, const compiler::PreparedKernel& kernel,
                             const abi::LaunchHeader& launchBlock)
    : launch_(launch), kernel_(kernel), planned_(kernel.checks->objects.size()) {
  for (size_t id = 0; id < planned_.size(); ++id) {
    const MemoryObject& plan = kernel.checks->objects[id];
    LaunchObject& object = planned_[id];
    object.plan = &plan;
    object.size = object.readLimit = plan.size;
    object.writeLimit = plan.kind == ObjectKind::Constant ? 0 : plan.size;
    if (plan.hasRegion() || plan.kind == ObjectKind::LocalArgument) {
      bindArgument(object, launchBlock);
    } else if (plan.kind == ObjectKind::LocalVariable) {
      const auto found = std::ranges::find(kernel.localVariables, plan.symbol, &compiler::LocalVariable::symbol);
      if (found != kernel.localVariables.end()) object.localOffset = found->offset;
    }
    if (plan.isLocal() || plan.kind == ObjectKind::ProgramVariable) {
      object.storage = &addStorage(object.size);
      object.storage->isLocal = plan.isLocal();
    }
    if (object.storage == nullptr) continue;
    if (object.storage->firstObject == kElsewhere) object.storage->firstObject = id;
    const uint64_t pixelBytes = object.image == nullptr ? 0 : object.image->pixelBytes;
    noteUse(*object.storage, plan, plan.granule | pixelBytes | object.storageOffset | object.start);
    if (object.region) noteUse(*object.storage, *planned_[kElsewhere].plan, planned_[kElsewhere].plan->granule);
  }
}

void LaunchObjects::bindArgument(LaunchObject& object, const abi::LaunchHeader& launchBlock) {
  const Argument& argument = launch_.arguments[object.plan->argument];
  if (const auto* local = std::get_if<LocalArgument>(&argument)) {
    object.size = object.readLimit = object.writeLimit = local->size;
    const auto* block = reinterpret_cast<const std::byte*>(&launchBlock);
    std::memcpy(&object.localOffset, block + kernel_.layout.argumentOffsets[object.plan->argument], sizeof(uint64_t));
  } else if (const auto* image = std::get_if<ImageArgument>(&argument)) {
    object.image = &image->image;
    bindRegion(object, image->region);
  } else if (const auto& buffer = std::get<BufferArgument>(argument); buffer.region) {
    bindRegion(object, buffer.region);
    object.start = buffer.address - buffer.region->data();
    // The code tests only the offset's alignment.
    if (object.start % object.plan->alignment != 0) object.readLimit = object.writeLimit = 0;
  } else {
    object.isUnknownAddress = buffer.address != nullptr;
  }
}

void LaunchObjects::bindRegion(LaunchObject& object, std::shared_ptr<const Region> region) {
  const auto sharing = std::ranges::find_if(planned_, [&](const LaunchObject& other) {
    return other.region && other.region->allocation == region->allocation;
  });
  object.storage = sharing == planned_.end() ? nullptr : sharing->storage;
  if (object.storage == nullptr) {
    object.storage = &addStorage(region->allocation->size());
    object.storage->allocation = region->allocation;
  }
  object.size = region->size;
  object.storageOffset = region->offset;
  restrict(object, *region);
  object.region = std::move(region);
}

Storage& LaunchObjects::addStorage(uint64_t size) {
  Storage& storage = storages_.emplace_back();
  storage.index = storages_.size() - 1;
  storage.size = size;
  return storage;
}

bool LaunchObjects::roams() const {
  return !planned_.empty() && (planned_[kElsewhere].plan->isRead || planned_[kElsewhere].plan->isWritten);
}

bool LaunchObjects::hasWrittenAliases() const {
  return std::ranges::any_of(storages_, [&](const Storage& storage) {
    return storage.isWritten && storage.isRead && std::ranges::count(planned_, &storage, &LaunchObject::storage) > 1;
  });
}

ObjectId LaunchObjects::locate(uint64_t address) {
  std::shared_ptr<const Region> region = regionAt(std::bit_cast<const void*>(address));
  const std::span<std::byte> variables = kernel_.program->variables();
  const bool isVariable = address - std::bit_cast<uint64_t>(variables.data()) < variables.size();
  if (!region && !isVariable) return compiler::kNothing;

  const std::scoped_lock lock(mutex_);
  const std::byte* data = isVariable ? variables.data() : region->data();
  const auto [known, isNew] = locatedIds_.try_emplace(data, compiler::kFirstLocated + located_.size());
  if (!isNew) return known->second;

  LaunchObject& object = *located_.emplace_back(std::make_unique<LaunchObject>());
  object.plan = planned_[kElsewhere].plan;
  object.start = -std::bit_cast<uint64_t>(data);
  const size_t storageCount = storages_.size();
  if (isVariable) {
    object.size = object.readLimit = object.writeLimit = variables.size();
    object.storage = &addStorage(variables.size());
  } else {
    bindRegion(object, std::move(region));
  }
  if (storages_.size() != storageCount) {
    Storage& storage = *object.storage;
    noteUse(storage, *object.plan, object.plan->granule);
    if (storage.isWritten && settings().checks.has(FindingKind::DataRace)) {
      storage.scrutiny = Scrutiny::Exact;
      storage.races.reserve(storage.cellCount());
    }
    if (launch_.wantsFootprint && storage.allocation) storage.recordFootprint();
  }
  return known->second;
}

const LaunchObject& LaunchObjects::located(uint64_t id) const {
  const std::scoped_lock lock(mutex_);
  const uint64_t index = id - compiler::kFirstLocated;
  return index < located_.size() ? *located_[index] : planned_[compiler::kNothing];
}

ObjectId LaunchObjects::objectIn(const Storage& storage, const compiler::Site& site) const {
  for (const ObjectId id : site.objects) {
    if (planned_[id].storage == &storage) return id;
  }
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(located_, &storage, [](const auto& object) { return object->storage; });
  return compiler::kFirstLocated + (found - located_.begin());
}

}  // namespace clscope::runtime
