#pragma once

#include <array>
#include <deque>
#include <memory>
#include <mutex>

#include "runtime/checks/bitmap.h"
#include "runtime/memory/region.h"

namespace clscope::runtime {

/// A range of an allocation that a launch may write.
struct WrittenRange {
  enum class Saved : uint8_t {
    Never,  ///< Zeros in its place give the same races.
    BeforeLaunch,
    OnFirstTouch,  ///< Every byte of it is written, and the launch calls Backup::save before it changes any.
  };

  std::shared_ptr<Allocation> allocation;
  size_t begin;
  size_t end;
  Saved saved;
};

/// What a range held before a launch.
class Backup {
 public:
  explicit Backup(WrittenRange range);

  /// It may start a little before the range that was given.
  const WrittenRange& range() const { return range_; }
  /// Any thread may call it. The positions are the allocation's.
  void save(size_t begin, size_t end);
  size_t bytesSavedOnTouch() const { return pieces_.size() * kPieceBytes; }
  /// New memory with the range's old contents. The last call uses up what was saved.
  std::shared_ptr<Allocation> restore(bool isLast);

 private:
  static constexpr size_t kPieceBytes = 1024;

  struct Piece {
    size_t position;  ///< In the range.
    std::array<std::byte, kPieceBytes> bytes;
  };

  size_t size() const { return range_.end - range_.begin; }
  size_t bytesOfPieceAt(size_t position) const { return std::min(kPieceBytes, size() - position); }

  WrittenRange range_;
  std::shared_ptr<Allocation> whole_;
  std::mutex mutex_;
  Bitmap isSaved_;  ///< By piece.
  std::deque<Piece> pieces_;
};

}  // namespace clscope::runtime
