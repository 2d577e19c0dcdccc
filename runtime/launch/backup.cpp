#include "runtime/launch/backup.h"

#include <cstring>

#include "compiler/kernel_layout.h"
#include "runtime/launch/worker_pool.h"

namespace clscope::runtime {
namespace {

using Saved = WrittenRange::Saved;

std::shared_ptr<Allocation> copyOf(Allocation& source, size_t begin, size_t size) {
  constexpr size_t kBytesWorthSharing = size_t{256} << 10;
  auto copy = std::make_shared<Allocation>(size, 0, source.createdAt(), /*willBeFilled=*/true);
  parallelFor(size, kBytesWorthSharing, [&](unsigned /*worker*/, uint64_t from, uint64_t to) {
    std::memcpy(copy->data() + from, source.data() + begin + from, to - from);
  });
  copy->written().copyFrom(source.written(), begin, 0, size);
  return copy;
}

}  // namespace

Backup::Backup(WrittenRange range) : range_(std::move(range)) {
  range_.begin -= range_.begin % compiler::kBlockAlignment;
  if (range_.saved == Saved::BeforeLaunch) whole_ = copyOf(*range_.allocation, range_.begin, size());
  if (range_.saved == Saved::OnFirstTouch) isSaved_ = Bitmap(size() / kPieceBytes + 1);
}

void Backup::save(size_t begin, size_t end) {
  const size_t first = (std::max(begin, range_.begin) - range_.begin) / kPieceBytes;
  const size_t last = std::clamp(end, range_.begin, range_.end) - range_.begin;
  const std::scoped_lock lock(mutex_);
  for (size_t position = first * kPieceBytes; position < last; position += kPieceBytes) {
    const auto index = static_cast<int64_t>(position / kPieceBytes);
    if (isSaved_.hasAll({index, index + 1})) continue;
    std::memcpy(pieces_.emplace_back(position).bytes.data(), range_.allocation->data() + range_.begin + position,
                bytesOfPieceAt(position));
    isSaved_.set({index, index + 1});
  }
}

std::shared_ptr<Allocation> Backup::restore(bool isLast) {
  if (range_.saved == Saved::Never) {
    auto zeros = std::make_shared<Allocation>(size(), 0, HostStack());
    zeros->written().keepWritten();
    return zeros;
  }
  if (whole_) return isLast ? whole_ : copyOf(*whole_, 0, size());
  std::shared_ptr<Allocation> copy = copyOf(*range_.allocation, range_.begin, size());
  copy->written().markWritten(0, size());
  for (const Piece& piece : pieces_)
    std::memcpy(copy->data() + piece.position, piece.bytes.data(), bytesOfPieceAt(piece.position));
  return copy;
}

}  // namespace clscope::runtime
