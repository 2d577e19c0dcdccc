#include "debugger/timeline/launch_memory.h"

#include "runtime/launch/kernel_code.h"

namespace clscope::debugger {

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
  if (!region || !MemoryObject{"", {region->data(), region->size}}.holds(address, size)) return nullptr;
  add("", std::move(region));
  return &objects_.back();
}

bool LaunchMemory::isInShadow(const std::byte* address) {
  for (size_t i = 0; i < regions_.size(); ++i) {
    runtime::Allocation& allocation = *regions_[i]->allocation;
    if (i == shadows_.size()) shadows_.emplace_back(allocation.written().lendShadow(), allocation.size());
    auto* shadow = reinterpret_cast<std::byte*>(shadows_[i].first.get());
    if (shadow != nullptr && MemoryObject{"", {shadow, shadows_[i].second}}.holds(address, 1)) return true;
  }
  return false;
}

void LaunchMemory::add(const std::string& name, std::shared_ptr<const runtime::Region> region) {
  if (!region) return;
  objects_.push_back({name, {region->data(), region->size}});
  regions_.push_back(std::move(region));
}

}  // namespace clscope::debugger
