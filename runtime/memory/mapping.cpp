#include "runtime/memory/mapping.h"

#include <algorithm>

#include "runtime/commands/command_checks.h"

namespace clscope::runtime {

Mapping::Mapping(MemoryView view, cl_map_flags flags, HostStack mappedAt)
    : view_(std::move(view)), flags_(flags), mappedAt_(std::move(mappedAt)) {}

Mapping::~Mapping() { view_.allocation->removeMappedRanges(this); }

void Mapping::begin(CommandChecks& checks) const {
  Allocation& allocation = *view_.allocation;
  ByteIntervals intervals = view_.intervals();
  for (const auto [first, last] : intervals) {
    allocation.addMappedRange({first, last - first, forWriting(), mappedAt_, this});
    if (forWriting()) allocation.written().markWritten(first, last - first);
  }
  checks.checkOrder(allocation, std::move(intervals), forWriting() ? AccessMode::Write : AccessMode::Read);
}

void Mapping::end(CommandChecks& checks) const {
  view_.allocation->removeMappedRanges(this);
  // Other devices copy the host's changes back at this point.
  if (forWriting()) checks.checkOrder(*view_.allocation, view_.intervals(), AccessMode::Write);
}

void MappingList::add(std::shared_ptr<Mapping> mapping) {
  const std::lock_guard lock(mutex_);
  mappings_.push_back(std::move(mapping));
}

std::shared_ptr<Mapping> MappingList::take(const void* pointer) {
  const std::lock_guard lock(mutex_);
  const auto found = std::find_if(mappings_.rbegin(), mappings_.rend(),
                                  [&](const auto& mapping) { return mapping->pointer() == pointer; });
  if (found == mappings_.rend()) return nullptr;
  std::shared_ptr<Mapping> mapping = std::move(*found);
  mappings_.erase(std::next(found).base());
  return mapping;
}

size_t MappingList::size() const {
  const std::lock_guard lock(mutex_);
  return mappings_.size();
}

}  // namespace clscope::runtime
