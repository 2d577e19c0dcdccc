#include "debugger/timeline/launch_memory.h"

#include <algorithm>

#include "runtime/launch/kernel_code.h"
#include "support/settings.h"

namespace clscope::debugger {
namespace {

/// With the check off, a launch does not keep the record up to date.
bool countsAsWritten(const runtime::Region& region, std::span<const std::byte> bytes) {
  return !settings().checks.has(FindingKind::UninitializedValue) ||
         region.allocation->written().isWritten(bytes.data() - region.allocation->data(), bytes.size());
}

}  // namespace

LaunchMemory::LaunchMemory(const runtime::Launch& launch) {
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    const std::string& name = launch.code->info().arguments[i].name;
    if (const auto* buffer = std::get_if<runtime::BufferArgument>(&launch.arguments[i])) add(name, buffer->region);
    if (const auto* image = std::get_if<runtime::ImageArgument>(&launch.arguments[i])) add(name, image->region);
  }
  objects_.push_back({"", launch.code->program()->variables()});
}

const MemoryObject* LaunchMemory::find(const std::byte* address, size_t size) {
  for (const MemoryObject& object : objects_) {
    if (!object.bytes.empty() && object.holds(address, size)) return &object;
  }
  std::shared_ptr<const runtime::Region> region = runtime::regionAt(address);
  if (!region || !liesIn({address, size}, {region->data(), region->size})) return nullptr;
  add("", std::move(region));
  return &objects_.back();
}

bool LaunchMemory::isInShadow(const std::byte* address) {
  for (size_t i = 0; i < regions_.size(); ++i) {
    if (liesIn({address, 1}, shadowOfRegion(i))) return true;
  }
  return false;
}

std::span<std::byte> LaunchMemory::shadowOf(std::span<const std::byte> bytes) {
  for (size_t i = 0; i < regions_.size(); ++i) {
    const std::span<std::byte> shadow = shadowOfRegion(i);
    std::byte* start = regions_[i]->allocation->data();
    if (liesIn(bytes, {start, shadow.size()})) {
      return shadow.subspan(bytes.data() - start, bytes.size());
    }
  }
  return {};
}

std::vector<bool> LaunchMemory::written(std::span<const std::byte> bytes) const {
  const auto region =
      std::ranges::find_if(regions_, [&](const auto& each) { return liesIn(bytes, {each->data(), each->size}); });
  if (region == regions_.end() || countsAsWritten(**region, bytes)) return {};
  std::vector<bool> written(bytes.size());
  for (size_t i = 0; i < bytes.size(); ++i) written[i] = countsAsWritten(**region, bytes.subspan(i, 1));
  return written;
}

bool LaunchMemory::isAllWritten() const {
  return std::ranges::all_of(regions_,
                             [](const auto& each) { return countsAsWritten(*each, {each->data(), each->size}); });
}

/// That of its whole allocation. Regions must be asked for in order.
std::span<std::byte> LaunchMemory::shadowOfRegion(size_t index) {
  runtime::Allocation& allocation = *regions_[index]->allocation;
  if (index == shadows_.size()) shadows_.push_back(allocation.written().lendShadow());
  return {reinterpret_cast<std::byte*>(shadows_[index].get()), shadows_[index] ? allocation.size() : 0};
}

void LaunchMemory::add(const std::string& name, std::shared_ptr<const runtime::Region> region) {
  if (!region) return;
  objects_.push_back({name, {region->data(), region->size}});
  regions_.push_back(std::move(region));
}

}  // namespace clscope::debugger
