#pragma once

#include <memory>

#include "runtime/checks/launch_objects.h"
#include "runtime/checks/proof/affine_range.h"

namespace clscope::runtime {

/// Whether a work-item gets to a place, in every group of a box.
enum class Reach : uint8_t { Never, Maybe, Always };

/// One value for all work-items of a group, or one for each.
class LaneValues {
 public:
  bool isUniform() const { return values_.size() == 1; }
  const AffineRange& operator[](size_t lane) const { return values_[isUniform() ? 0 : lane]; }
  /// The value of all lanes in all groups, if they share one.
  std::optional<int64_t> constant() const {
    return isUniform() && values_[0].isConstant() ? std::optional(values_[0].low) : std::nullopt;
  }
  /// Also true where the lanes came to one exact value in different ways, as in `global id - local id`.
  bool isExactlyUniform() const {
    return values_[0].isExact() && std::ranges::count(values_, values_[0]) == std::ssize(values_);
  }
  void setUniform(const AffineRange& value) { values_.assign(1, value); }
  /// Gives each lane a value of its own, which starts as the one that it has.
  std::span<AffineRange> spread(size_t lanes) {
    if (values_.size() != lanes) values_.resize(lanes, AffineRange(values_.front()));
    return values_;
  }

 private:
  std::vector<AffineRange> values_{AffineRange{}};
};

/// SameWrite stores the one constant that all such accesses to its storage do.
enum class Touch : uint8_t { Read, Write, Atomic, SameWrite };
inline constexpr size_t kTouchCount = 4;
inline bool conflict(Touch a, Touch b) { return a != b || a == Touch::Write; }

/// Accesses to one storage whose addresses move by the same steps from group to group, and from one iteration to the
/// next.
struct Stream {
  uint32_t storage;
  Steps step;
  uint64_t iterations;
  std::array<std::vector<Span>, kTouchCount> bytes;  ///< Those touched by the box's first group.
};

/// What stands against each proof. Every flag starts clear.
struct Doubts {
  explicit Doubts(const compiler::CheckPlan& plan, const LaunchObjects& objects);

  std::vector<bool> sites;              ///< An access may be out of bounds, or a loop may be long.
  std::vector<bool> unwrittenReads;     ///< By object, for local and private ones.
  std::vector<bool> races;              ///< By storage.
  std::vector<bool> inexactFootprints;  ///< By storage.
  /// By storage: the bits and the size of the first constant stored to it.
  std::vector<std::optional<std::pair<uint64_t, uint32_t>>> constants;
};

/// Watches the work-items of one box run, and raises doubts.
class BoxEvidence {
 public:
  /// The accesses that no barrier separates, in one address space. Where there are sub-group barriers, one kind
  /// sets work-items against each other and ends at any barrier, and another does so for sub-groups.
  class Interval;
  using Intervals = std::vector<std::shared_ptr<Interval>>;

  /// `wantsFootprint` is by storage.
  BoxEvidence(const compiler::CheckPlan& plan, const LaunchObjects& objects, const std::vector<bool>& wantsFootprint,
              AffineArithmetic& arithmetic, Doubts& doubts);

  /// Each of these takes the intervals that may be open at the place, and each lane's reach.
  void access(const compiler::AccessPattern::Access& access, std::span<const LaneValues> registers,
              const Intervals& open, std::span<const Reach> reach);
  void barrier(const LaneValues& fences, Intervals& open, std::span<const Reach> reach);
  void subGroupBarrier(const LaneValues& fences, Intervals& open);
  void wait(const LaneValues& event, std::span<const Reach> reach);
  void declare(ObjectId object, std::span<const Reach> reach);
  void endLeap();
  Intervals start();
  void merge(Intervals& into, const Intervals& from);
  void doubtSite(SiteId site) { doubts_.sites[site] = true; }

  /// Call it once no interval is open.
  std::vector<Stream> takeStreams();

 private:
  struct LaneAccess {
    const compiler::Site& site;
    ObjectId object;
    AffineRange offset;
    int64_t size;
    size_t lane;
    size_t laneCount;
    bool isCertain;
    std::optional<uint64_t> constant;
  };

  /// What an async copy that has not been waited for touches.
  struct PendingCopy {
    int64_t event;
    size_t stream;
    Span bytes;
    Touch touch;
  };

  void restart(Intervals& open, uint32_t fences, bool isWholeGroup);
  void asyncCopy(const compiler::AccessPattern::Access& access, std::span<const LaneValues> registers,
                 const Intervals& open, std::span<const Reach> reach);
  Touch touchOf(const LaneAccess& access, const Storage& storage);
  void watch(const LaneAccess& access, const Storage& storage, const PendingCopy& touched, const Intervals& open);

  bool isInside(const LaneAccess& access) const;
  void record(LaneAccess access, bool isInside, const Intervals& open);
  void trackWritten(const LaneAccess& access, bool movesInLeap);
  size_t streamFor(uint32_t storage, const Steps& step);
  void doubtAllRaces();

  const compiler::CheckPlan& plan_;
  const LaunchObjects& objects_;
  const std::vector<bool>& wantsFootprint_;
  AffineArithmetic& arithmetic_;
  Doubts& doubts_;
  std::vector<Stream> streams_;
  std::vector<PendingCopy> pendingCopies_;
  std::optional<PendingCopy> newCopy_;
  std::vector<std::pair<ObjectId, Span>> writesOfLeap_;
  std::vector<Bitmap> written_;  ///< By object: its bytes, or those of each lane's copy.
};

}  // namespace clscope::runtime
