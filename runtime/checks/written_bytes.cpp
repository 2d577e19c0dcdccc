#include "runtime/checks/written_bytes.h"

#include <algorithm>
#include <cstring>

#include "runtime/memory/pages.h"

namespace clscope::runtime {

WrittenBytes::WrittenBytes(size_t size, bool written) : size_(size), prefix_(written ? size : 0) {}

void WrittenBytes::keepWritten() {
  markWritten(0, size_);
  const std::scoped_lock lock(mutex_);
  keptWritten_ = true;
}

void WrittenBytes::markWritten(size_t offset, size_t size) {
  if (offset + size <= prefix_ || size == 0) return;
  const std::scoped_lock lock(mutex_);
  const bool extendsPrefix = offset <= prefix_;
  const bool completes = extendsPrefix && offset + size == size_ && shadow_.use_count() <= 1;
  if (!completes && (shadow_ || !extendsPrefix)) std::memset(shadow() + offset, kWritten, size);
  if (extendsPrefix) prefix_ = std::max<size_t>(prefix_, offset + size);
  extendPrefix();
}

void WrittenBytes::copyFrom(const WrittenBytes& source, size_t sourceOffset, size_t offset, size_t size) {
  if (source.isWritten(sourceOffset, size)) {
    markWritten(offset, size);
    return;
  }
  Shadow from;
  size_t writtenPart = 0;
  {
    const std::scoped_lock lock(source.mutex_);
    from = source.shadow_;
    if (source.prefix_ > sourceOffset) writtenPart = std::min(size, source.prefix_ - sourceOffset);
  }
  const std::scoped_lock lock(mutex_);
  if (keptWritten_) return;
  uint8_t* to = shadow() + offset;
  if (from) {
    std::memmove(to, from.get() + sourceOffset, size);
  } else {
    std::memset(to, kWritten, writtenPart);
    std::memset(to + writtenPart, 0, size - writtenPart);
  }
  prefix_ = std::min<size_t>(prefix_, offset);
  extendPrefix();
}

bool WrittenBytes::isWritten(size_t offset, size_t size) const {
  const size_t end = offset + size;
  if (end <= prefix_ || size == 0) return true;
  const std::scoped_lock lock(mutex_);
  return end <= prefix_ || (shadow_ && firstUnwritten(std::max<size_t>(offset, prefix_), end) == end);
}

bool WrittenBytes::isUntouched() const {
  const std::scoped_lock lock(mutex_);
  return prefix_ == 0 && !shadow_;
}

WrittenBytes::Shadow WrittenBytes::lendShadow() {
  const std::scoped_lock lock(mutex_);
  if (keptWritten_) return nullptr;
  shadow();
  return shadow_;
}

void WrittenBytes::shadowChanged(bool mayHaveCleared) {
  const std::scoped_lock lock(mutex_);
  if (mayHaveCleared && shadow_) prefix_ = 0;
  extendPrefix();
}

uint8_t* WrittenBytes::shadow() {
  if (!shadow_) {
    const auto pages = std::make_shared<Pages>(size_, Contents::Zeros);
    auto* bytes = reinterpret_cast<uint8_t*>(pages->data());
    shadow_ = Shadow(pages, bytes);
    std::memset(bytes, kWritten, prefix_);
  }
  return shadow_.get();
}

size_t WrittenBytes::firstUnwritten(size_t begin, size_t end) const {
  const uint8_t* bytes = shadow_.get();
  for (uint64_t word = 0; begin + sizeof word <= end; begin += sizeof word) {
    std::memcpy(&word, bytes + begin, sizeof word);
    if (~word != 0) break;
  }
  return std::find_if(bytes + begin, bytes + end, [](uint8_t byte) { return byte != kWritten; }) - bytes;
}

void WrittenBytes::extendPrefix() {
  if (!shadow_) return;
  prefix_ = firstUnwritten(prefix_, size_);
  if (prefix_ == size_ && shadow_.use_count() == 1) shadow_.reset();
}

}  // namespace clscope::runtime
