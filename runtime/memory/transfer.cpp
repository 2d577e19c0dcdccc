#include "runtime/memory/transfer.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/launch/worker_pool.h"

namespace clscope::runtime {
namespace {

/// Below this, waking a worker costs more than it saves.
constexpr size_t kSharedFromBytes = size_t{1} << 20;
constexpr size_t kPieceBytes = size_t{256} << 10;

/// Calls work(offset, size) for pieces that cover a run, on several threads if it is long.
void spread(size_t bytes, const auto& work) {
  if (bytes < kSharedFromBytes) {
    work(0, bytes);
    return;
  }
  parallelFor((bytes + kPieceBytes - 1) / kPieceBytes, 1, [&](unsigned /*worker*/, uint64_t begin, uint64_t end) {
    work(begin * kPieceBytes, std::min(end * kPieceBytes, bytes) - begin * kPieceBytes);
  });
}

/// Calls visit(inFirst, inSecond, bytes) for each run of bytes that has no gap in either view.
void forEachRun(const MemoryView& first, const MemoryView& second, const auto& visit) {
  auto [bytes, rows, slices] = first.extent;
  if (rows == 1 || (first.rowPitch == bytes && second.rowPitch == bytes)) {
    bytes *= std::exchange(rows, 1);
    if (first.slicePitch == bytes && second.slicePitch == bytes) bytes *= std::exchange(slices, 1);
  }
  for (size_t slice = 0; slice < slices; ++slice) {
    for (size_t row = 0; row < rows; ++row) {
      visit(first.start + slice * first.slicePitch + row * first.rowPitch,
            second.start + slice * second.slicePitch + row * second.rowPitch, bytes);
    }
  }
}

void copyRun(std::byte* target, const std::byte* source, size_t bytes) {
  // A buffer that uses the host's memory may be read into, or written from, that very memory.
  if (target == source) return;
  if (target < source + bytes && source < target + bytes) {
    std::memmove(target, source, bytes);
    return;
  }
  spread(bytes, [&](size_t offset, size_t size) { std::memcpy(target + offset, source + offset, size); });
}

void fillPiece(std::byte* target, size_t bytes, std::span<const std::byte> pattern) {
  if (std::ranges::count(pattern, pattern[0]) == std::ssize(pattern)) {
    std::memset(target, std::to_integer<int>(pattern[0]), bytes);
    return;
  }
  // Doubles what is filled, up to a block that stays in the first-level cache.
  constexpr size_t kBlockBytes = size_t{16} << 10;
  std::ranges::copy(pattern, target);
  for (size_t done = pattern.size(); done < bytes;) {
    const size_t size = std::min({done, kBlockBytes, bytes - done});
    std::memcpy(target + done, target, size);
    done += size;
  }
}

}  // namespace

void copyBytes(const MemoryView& target, const MemoryView& source) {
  forEachRun(target, source, [&](std::byte* to, const std::byte* from, size_t bytes) {
    copyRun(to, from, bytes);
    if (!target.allocation) return;
    WrittenBytes& written = target.allocation->written();
    const size_t offset = to - target.allocation->data();
    if (source.allocation) {
      written.copyFrom(source.allocation->written(), from - source.allocation->data(), offset, bytes);
    } else {
      written.markWritten(offset, bytes);
    }
  });
}

void fillBytes(const MemoryView& target, std::span<const std::byte> pattern) {
  forEachRun(target, target, [&](std::byte* start, const std::byte* /*same*/, size_t bytes) {
    spread(bytes, [&](size_t offset, size_t size) { fillPiece(start + offset, size, pattern); });
    if (target.allocation) target.allocation->written().markWritten(start - target.allocation->data(), bytes);
  });
}

}  // namespace clscope::runtime
