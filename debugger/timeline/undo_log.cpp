#include "debugger/timeline/undo_log.h"

#include <algorithm>
#include <cstring>

#include "interpreter/bytecode.h"

namespace clscope::debugger {

using interpreter::addressIn;
using interpreter::wordOf;

void UndoLog::save(std::span<std::byte> bytes) {
  if (entries_.size() >= kMaxEntries) foldOldest();
  if (marks_.empty() || marks_.back().group != group_) marks_.push_back({group_, foldedEntries_ + entries_.size()});
  while (!bytes.empty()) {
    Entry& entry = entries_.emplace_back();
    entry.address = wordOf(bytes.data());
    entry.size = std::min(bytes.size(), entry.old.size());
    std::memcpy(entry.old.data(), bytes.data(), entry.size);
    bytes = bytes.subspan(entry.size);
  }
}

uint64_t UndoLog::rewindTo(uint64_t group) {
  const uint64_t target = group < earliestGroup_ ? 0 : group;
  while (!marks_.empty() && marks_.back().group >= target) {
    for (; !entries_.empty() && foldedEntries_ + entries_.size() > marks_.back().firstEntry; entries_.pop_back()) {
      const Entry& entry = entries_.back();
      std::memcpy(addressIn<void>(entry.address), entry.old.data(), entry.size);
    }
    marks_.pop_back();
  }
  if (target == 0) restoreFirstValues();
  return target;
}

std::optional<uint64_t> UndoLog::lastWriter(const Address& address) const {
  const auto entry = std::find_if(entries_.rbegin(), entries_.rend(), [&](const Entry& each) {
    return address.overlaps({.value = each.address, .size = each.size});
  });
  if (entry == entries_.rend()) return std::nullopt;
  const uint64_t index = foldedEntries_ + (entries_.rend() - entry) - 1;
  return std::prev(std::ranges::upper_bound(marks_, index, {}, &Mark::firstEntry))->group;
}

bool UndoLog::hasForgotten(const Address& address) const {
  for (uintptr_t byte = address.value; byte < address.value + address.size; ++byte) {
    const auto page = firstValues_.find(byte / kPageBytes);
    if (page != firstValues_.end() && page->second.saved[byte % kPageBytes]) return true;
  }
  return false;
}

void UndoLog::foldOldest() {
  constexpr size_t kEntriesAtOnce = kMaxEntries / 16;
  for (size_t i = 0; i < kEntriesAtOnce; ++i, entries_.pop_front()) {
    const Entry& entry = entries_.front();
    Page* page = nullptr;
    for (size_t byte = 0; byte < entry.size; ++byte) {
      const size_t offset = (entry.address + byte) % kPageBytes;
      if (page == nullptr || offset == 0) page = &firstValues_[(entry.address + byte) / kPageBytes];
      if (!page->saved[offset]) page->bytes[offset] = entry.old[byte];
      page->saved[offset] = true;
    }
  }
  foldedEntries_ += kEntriesAtOnce;
  while (marks_.size() > 1 && marks_[1].firstEntry <= foldedEntries_) marks_.pop_front();
  earliestGroup_ = marks_.front().group + (marks_.front().firstEntry < foldedEntries_ ? 1 : 0);
}

void UndoLog::restoreFirstValues() {
  for (const auto& [number, page] : firstValues_) {
    auto* memory = addressIn<std::byte>(number * kPageBytes);
    for (size_t offset = 0; offset < kPageBytes; ++offset) {
      if (page.saved[offset]) memory[offset] = page.bytes[offset];
    }
  }
  firstValues_.clear();
  foldedEntries_ = 0;
  earliestGroup_ = 0;
}

}  // namespace clscope::debugger
