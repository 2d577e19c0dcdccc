#include "debugger/timeline/undo_log.h"

#include <algorithm>
#include <cstring>

#include "interpreter/bytecode.h"

namespace clscope::debugger {

using interpreter::addressIn;
using interpreter::wordOf;

void UndoLog::Entry::swapWithMemory() {
  std::swap_ranges(other.begin(), other.begin() + size, addressIn<std::byte>(address));
}

void UndoLog::beginGroup(uint64_t group) {
  forgetFuture(group);
  group_ = group;
}

void UndoLog::save(std::span<std::byte> bytes) {
  if (entries_.size() >= kMaxEntries) foldOldest();
  if (marks_.empty() || marks_.back().group != group_) marks_.push_back({group_, foldedEntries_ + entries_.size()});
  while (!bytes.empty()) {
    Entry& entry = entries_.emplace_back();
    entry.address = wordOf(bytes.data());
    entry.size = std::min(bytes.size(), entry.other.size());
    std::memcpy(entry.other.data(), bytes.data(), entry.size);
    bytes = bytes.subspan(entry.size);
  }
  entriesDone_ = entries_.size();
}

size_t UndoLog::startOf(uint64_t group) const {
  const auto mark = std::ranges::lower_bound(marks_, group, {}, &Mark::group);
  return mark == marks_.end() ? entries_.size() : std::max(mark->firstEntry, foldedEntries_) - foldedEntries_;
}

uint64_t UndoLog::rewindTo(uint64_t group) {
  const uint64_t target = group < earliestGroup_ ? 0 : group;
  for (const size_t start = startOf(target); entriesDone_ > start;) entries_[--entriesDone_].swapWithMemory();
  if (target == 0 && foldedEntries_ != 0) restoreFirstValues();
  return target;
}

uint64_t UndoLog::redoTo(uint64_t from, uint64_t group) {
  const uint64_t target = std::min(group, groupsKnown_);
  if (target <= from) return from;
  for (const size_t end = startOf(target); entriesDone_ < end;) entries_[entriesDone_++].swapWithMemory();
  return target;
}

bool UndoLog::undoSince(uint64_t savepoint) {
  if (savepoint < foldedEntries_) return false;
  while (this->savepoint() > savepoint) entries_[--entriesDone_].swapWithMemory();
  entries_.resize(entriesDone_);
  return true;
}

void UndoLog::forgetFuture(uint64_t group) {
  entries_.resize(entriesDone_);
  while (!marks_.empty() && marks_.back().group >= group) marks_.pop_back();
  groupsKnown_ = group;
}

std::optional<uint64_t> UndoLog::lastWriter(const Address& address) const {
  const auto entry =
      std::find_if(entries_.rend() - static_cast<ptrdiff_t>(entriesDone_), entries_.rend(),
                   [&](const Entry& each) { return address.overlaps({.value = each.address, .size = each.size}); });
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
      if (!page->saved[offset]) page->bytes[offset] = entry.other[byte];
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
  forgetFuture(0);
  firstValues_.clear();
  foldedEntries_ = 0;
  earliestGroup_ = 0;
}

}  // namespace clscope::debugger
