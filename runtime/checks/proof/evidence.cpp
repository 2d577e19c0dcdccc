#include "runtime/checks/proof/evidence.h"

#include <algorithm>
#include <utility>

namespace clscope::runtime {
namespace {

using compiler::ObjectKind;
using compiler::Site;

constexpr size_t kMaxSpans = size_t{1} << 21;
constexpr size_t kMaxOpenIntervals = 16;
constexpr size_t kMaxPendingCopies = 64;
constexpr int64_t kMaxCopiedElements = 1 << 20;
constexpr uint64_t kMaxTrackedBytes = uint64_t{1} << 27;
constexpr int64_t kMaxOffset = int64_t{1} << 48;

bool overlap(Span a, Span b) { return a.begin < b.end && b.begin < a.end; }

bool isEveryone(std::span<const Reach> reach) { return std::ranges::count(reach, Reach::Always) == std::ssize(reach); }

void coalesce(std::vector<Span>& spans) {
  std::ranges::sort(spans, {}, &Span::begin);
  size_t kept = 0;
  for (const Span& span : spans) {
    if (kept == 0 || span.begin > spans[kept - 1].end) spans[kept++] = span;
    spans[kept - 1].end = std::max(spans[kept - 1].end, span.end);
  }
  spans.resize(kept);
}

void add(std::vector<Span>& spans, Span span) {
  if (!spans.empty() && span.begin >= spans.back().begin && span.begin <= spans.back().end) {
    spans.back().end = std::max(spans.back().end, span.end);
    return;
  }
  // Merging before each growth keeps the list near the size of its result.
  constexpr size_t kWorthMerging = 4096;
  if (spans.size() == spans.capacity() && spans.size() >= kWorthMerging) {
    coalesce(spans);
    spans.reserve(2 * spans.size());
  }
  spans.push_back(span);
}

}  // namespace

Doubts::Doubts(const compiler::CheckPlan& plan, const LaunchObjects& objects)
    : sites(plan.sites.size()),
      unwrittenReads(plan.objects.size()),
      races(objects.storages().size()),
      inexactFootprints(objects.storages().size()),
      constants(objects.storages().size()) {}

/// It looks for races among its accesses when the last path that holds it has passed a barrier or ended.
class BoxEvidence::Interval {
 public:
  Interval(BoxEvidence& evidence, bool isLocal, uint32_t teamSize)
      : evidence_(evidence), isLocal_(isLocal), teamShift_(std::countr_zero(teamSize)) {}
  Interval(const Interval&) = delete;
  Interval& operator=(const Interval&) = delete;
  ~Interval() {
    for (size_t stream = 0; stream < streams_.size(); ++stream) {
      if (mayRace(streams_[stream])) evidence_.doubts_.races[evidence_.streams_[stream].storage] = true;
    }
  }

  bool isLocal() const { return isLocal_; }
  bool isAmongWorkItems() const { return teamShift_ == 0; }

  void add(size_t stream, Span bytes, size_t lane, Touch touch) {
    if (stream >= streams_.size()) streams_.resize(stream + 1);
    Accesses& accesses = streams_[stream];
    accesses.touches |= 1U << static_cast<unsigned>(touch);
    if (accesses.list.size() < kMaxSpans)
      accesses.list.push_back({bytes, static_cast<uint32_t>(lane >> teamShift_), touch});
  }

  /// Whether any access so far, of whichever work-item, conflicts with this one.
  bool conflictsWith(size_t stream, Span bytes, Touch touch) const {
    if (stream >= streams_.size()) return false;
    const std::vector<LaneSpan>& list = streams_[stream].list;
    return list.size() == kMaxSpans || std::ranges::any_of(list, [&](const LaneSpan& span) {
             return conflict(span.touch, touch) && overlap(span.bytes, bytes);
           });
  }

 private:
  struct LaneSpan {
    Span bytes;
    uint32_t lane;
    Touch touch;
  };

  struct Accesses {
    std::vector<LaneSpan> list;
    unsigned touches = 0;
  };

  /// How far the spans so far reach, and how far those of the other lanes do.
  struct Frontier {
    int64_t end = INT64_MIN;
    uint32_t lane = 0;
    int64_t othersEnd = INT64_MIN;

    bool overlaps(const LaneSpan& span) const { return span.bytes.begin < (span.lane == lane ? othersEnd : end); }
    void advance(const LaneSpan& span) {
      if (span.lane != lane) othersEnd = std::max(othersEnd, std::min(end, span.bytes.end));
      if (span.bytes.end > end) lane = span.lane;
      end = std::max(end, span.bytes.end);
    }
  };

  static bool mayRace(Accesses& accesses) {
    const bool hasWrite = (accesses.touches >> static_cast<unsigned>(Touch::Write) & 1) != 0;
    if (!hasWrite && std::popcount(accesses.touches) < 2) return false;
    if (accesses.list.size() == kMaxSpans) return true;
    std::ranges::sort(accesses.list, {}, [](const LaneSpan& span) { return span.bytes.begin; });
    std::array<Frontier, kTouchCount> frontiers;
    for (const LaneSpan& span : accesses.list) {
      for (size_t touch = 0; touch < kTouchCount; ++touch) {
        if (conflict(span.touch, static_cast<Touch>(touch)) && frontiers[touch].overlaps(span)) return true;
      }
      frontiers[static_cast<size_t>(span.touch)].advance(span);
    }
    return false;
  }

  BoxEvidence& evidence_;
  bool isLocal_;
  unsigned teamShift_;
  std::vector<Accesses> streams_;
};

BoxEvidence::BoxEvidence(const compiler::CheckPlan& plan, const LaunchObjects& objects,
                         const std::vector<bool>& wantsFootprint, AffineArithmetic& arithmetic, Doubts& doubts)
    : plan_(plan),
      objects_(objects),
      wantsFootprint_(wantsFootprint),
      arithmetic_(arithmetic),
      doubts_(doubts),
      written_(plan.objects.size()) {}

BoxEvidence::Intervals BoxEvidence::start() {
  Intervals open;
  restart(open, compiler::kLocalFence | compiler::kGlobalFence, /*isWholeGroup=*/true);
  return open;
}

void BoxEvidence::merge(Intervals& into, const Intervals& from) {
  for (const std::shared_ptr<Interval>& interval : from) {
    if (std::ranges::find(into, interval) == into.end()) into.push_back(interval);
  }
  if (into.size() <= kMaxOpenIntervals) return;
  doubtAllRaces();
  into.clear();
}

void BoxEvidence::barrier(const LaneValues& fences, Intervals& open, std::span<const Reach> reach) {
  // A barrier that only some work-items may reach is reached by all of them or none: else the group is abandoned.
  if (std::ranges::find(reach, Reach::Never) != reach.end()) doubtAllRaces();
  restart(open, fences.constant().value_or(0), /*isWholeGroup=*/true);
}

void BoxEvidence::subGroupBarrier(const LaneValues& fences, Intervals& open) {
  if (settings().subGroupSize > 1) restart(open, fences.constant().value_or(0), /*isWholeGroup=*/false);
}

void BoxEvidence::restart(Intervals& open, uint32_t fences, bool isWholeGroup) {
  for (const bool isLocal : {true, false}) {
    if ((fences & (isLocal ? compiler::kLocalFence : compiler::kGlobalFence)) == 0) continue;
    std::erase_if(open, [&](const std::shared_ptr<Interval>& interval) {
      return interval->isLocal() == isLocal && (isWholeGroup || interval->isAmongWorkItems());
    });
    open.push_back(std::make_shared<Interval>(*this, isLocal, 1));
    if (isWholeGroup && plan_.pattern.hasSubGroupBarriers) {
      open.push_back(std::make_shared<Interval>(*this, isLocal, settings().subGroupSize));
    }
  }
}

void BoxEvidence::declare(ObjectId object, std::span<const Reach> reach) {
  const auto size = static_cast<int64_t>(plan_.objects[object].size);
  for (int64_t lane = 0; lane < std::ssize(reach) && !written_[object].empty(); ++lane) {
    if (reach[lane] != Reach::Never) written_[object].clear({lane * size, (lane + 1) * size});
  }
}

void BoxEvidence::access(const compiler::AccessPattern::Access& access, std::span<const LaneValues> registers,
                         const Intervals& open, std::span<const Reach> reach) {
  const Site& site = plan_.sites[access.site];
  if (access.run) {
    asyncCopy(access, registers, open, reach);
    return;
  }
  const auto isUniform = [&](const compiler::AccessPattern::Subscript& subscript) {
    return registers[subscript.index].isUniform();
  };
  const auto isOnlyRead = [&](ObjectId id) {
    const Storage* storage = objects_[id].storage;
    if (storage == nullptr) return plan_.objects[id].kind != ObjectKind::Private;
    return !storage->isLocal && !storage->isWritten && !wantsFootprint_[storage->index];
  };
  // One lane can speak for all where only the bounds matter.
  const bool isOneEnough = registers[access.object].isUniform() && registers[access.offset].isUniform() &&
                           registers[access.size].isUniform() && std::ranges::all_of(access.subscripts, isUniform) &&
                           std::ranges::all_of(site.objects, isOnlyRead);

  for (size_t lane = 0; lane < reach.size(); ++lane) {
    if (reach[lane] == Reach::Never) continue;
    const AffineRange& object = registers[access.object][lane];
    const AffineRange& size = registers[access.size][lane];
    bool isSound = object.isConstant() && size.isConstant() && size.low >= 0 && size.low < kMaxOffset;
    LaneAccess one{site,
                   compiler::kNothing,
                   isSound ? registers[access.offset][lane] : AffineRange::any(64),
                   isSound ? size.low : 1,
                   lane,
                   reach.size(),
                   isSound && reach[lane] == Reach::Always,
                   access.constant};
    for (const compiler::AccessPattern::Subscript& subscript : access.subscripts) {
      const AffineRange index = arithmetic_.hull(registers[subscript.index][lane]);
      isSound = isSound && index.low >= 0 && index.high < registers[subscript.bound][lane].low;
    }
    for (const ObjectId candidate : site.objects) {
      if (object.isConstant() && object.low != candidate) continue;
      one.object = candidate;
      isSound = isSound && isInside(one);
      record(one, isSound, open);
    }
    if (!isSound) doubtSite(access.site);
    if (isOneEnough) return;
  }
}

void BoxEvidence::asyncCopy(const compiler::AccessPattern::Access& access, std::span<const LaneValues> registers,
                            const Intervals& open, std::span<const Reach> reach) {
  const Site& site = plan_.sites[access.site];
  const auto run = access.run.value_or(compiler::AccessPattern::AsyncRun{});
  const auto known = [&](compiler::AccessPattern::Register value) {
    const AffineRange first =
        registers[value].isUniform() ? arithmetic_.blur(registers[value][0]) : AffineRange::any(64);
    return first.isExact() && first.low >= 0 && first.low < kMaxCopiedElements ? first.low : -1;
  };
  const int64_t count = known(run.count);
  const int64_t stride = known(run.stride);
  const LaneValues& offset = registers[access.offset];
  const bool isKnown =
      count >= 0 && stride > 0 && site.objects.size() == 1 && offset.isExactlyUniform() && isEveryone(reach);

  LaneAccess element{site, site.objects[0], offset[0], int64_t{site.size} * (stride == 1 ? count : 1),
                     0,    reach.size(),    true};
  bool isSound = isKnown;
  for (int64_t index = 0; isSound && index < (stride == 1 ? std::min<int64_t>(count, 1) : count); ++index) {
    isSound = isInside(element);
    if (isSound) record(element, true, open);
    element.offset.low = element.offset.high += isSound ? stride * site.size : 0;
  }
  if (std::optional<PendingCopy> copy = std::exchange(newCopy_, {})) {
    // An unknown event is never waited for.
    copy->event = registers[run.event].constant().value_or(0);
    pendingCopies_.push_back(*copy);
  }
  if (pendingCopies_.size() > kMaxPendingCopies) {
    doubtAllRaces();
    pendingCopies_.clear();
  }
  if (isSound) return;
  doubtSite(access.site);
  for (const ObjectId id : site.objects) {
    doubts_.unwrittenReads[id] = true;
    if (const Storage* storage = objects_[id].storage) {
      doubts_.races[storage->index] = doubts_.inexactFootprints[storage->index] = true;
    }
  }
}

void BoxEvidence::wait(const LaneValues& event, std::span<const Reach> reach) {
  if (event.constant().value_or(0) == 0 || !isEveryone(reach)) return;
  std::erase_if(pendingCopies_, [&](const PendingCopy& copy) { return copy.event == event.constant(); });
}

bool BoxEvidence::isInside(const LaneAccess& access) const {
  const LaunchObject& object = objects_[access.object];
  const AffineRange& offset = access.offset;
  const int64_t parts = offset.low | offset.stepBits();
  if (access.site.mayBeMisaligned && (!offset.isExact() || parts % access.site.alignment != 0)) return false;
  const AffineRange whole = arithmetic_.hull(offset);
  return whole.low > -kMaxOffset && whole.high < kMaxOffset && object.holds(whole.low, access.size) &&
         object.holds(whole.high, access.size);
}

void BoxEvidence::record(LaneAccess access, bool isInside, const Intervals& open) {
  const LaunchObject& object = objects_[access.object];
  Storage* storage = object.storage;
  const bool isScratch = object.plan->isLocal() || object.plan->kind == ObjectKind::Private;
  const bool isWatched = storage != nullptr && storage->isWritten && !doubts_.races[storage->index];
  const bool wantsFootprint = storage != nullptr && wantsFootprint_[storage->index];
  if (!isScratch && !isWatched && !wantsFootprint) return;

  const bool movesInLeap = access.offset.step[kIterationAxis] != 0;
  // Iterations that walk on without a gap touch one long span.
  if (int64_t& step = access.offset.step[kIterationAxis];
      step != 0 && isInside && (std::abs(step) <= access.size || isScratch)) {
    const int64_t length = step * static_cast<int64_t>(arithmetic_.iterations() - 1);
    access.isCertain = access.isCertain && std::abs(step) <= access.size;
    access.offset.low += std::min<int64_t>(length, 0);
    access.offset.high += std::min<int64_t>(length, 0);
    access.size += std::abs(length);
    step = 0;
  }
  if (isScratch) access.offset = arithmetic_.blur(access.offset);
  access.isCertain = access.isCertain && isInside && access.offset.isExact();
  if (!isInside) {
    // Only what lies inside the object is touched.
    const AffineRange whole = arithmetic_.hull(access.offset);
    if (isScratch || !access.offset.isExact() || whole.low < -kMaxOffset || whole.high > kMaxOffset) {
      const auto first = -static_cast<int64_t>(object.start);
      const int64_t last = first + static_cast<int64_t>(object.size) - access.size;
      access.offset = {std::max(whole.low, first), std::min(whole.high, last)};
      if (access.offset.low > access.offset.high) return;
    }
  }
  if (isScratch) trackWritten(access, movesInLeap);
  if (storage == nullptr) return;

  if (!access.isCertain || access.site.isConditional || access.site.scope != compiler::Scope::None) {
    doubts_.inexactFootprints[storage->index] = true;
  }
  const auto base = static_cast<int64_t>(object.storageOffset + object.start);
  const Span bytes{base + access.offset.low, base + access.offset.high + access.size};
  const Touch touch = touchOf(access, *storage);
  const size_t stream = streamFor(storage->index, access.offset.step);
  if (!storage->isLocal) add(streams_[stream].bytes[static_cast<size_t>(touch)], bytes);
  if (isWatched) watch(access, *storage, {0, stream, bytes, touch}, open);
}

Touch BoxEvidence::touchOf(const LaneAccess& access, const Storage& storage) {
  const Site& site = access.site;
  if (site.isAtomicForAll(storage.isLocal)) return Touch::Atomic;
  if (!site.writes()) return Touch::Read;
  // Stores that are aligned to their size overlap wholly or not at all. A footprint needs its certain writes as such.
  if (!access.constant || site.alignment < site.size || (access.isCertain && wantsFootprint_[storage.index])) {
    return Touch::Write;
  }
  auto& first = doubts_.constants[storage.index];
  if (!first) first = {*access.constant, site.size};
  return first == std::pair(*access.constant, site.size) ? Touch::SameWrite : Touch::Write;
}

/// An async copy conflicts with what came before it since the last barrier, and with what follows until the wait.
void BoxEvidence::watch(const LaneAccess& access, const Storage& storage, const PendingCopy& touched,
                        const Intervals& open) {
  bool races = std::ranges::any_of(pendingCopies_, [&](const PendingCopy& copy) {
    return copy.stream == touched.stream && conflict(copy.touch, touched.touch) && overlap(copy.bytes, touched.bytes);
  });
  for (const std::shared_ptr<Interval>& interval : open) {
    if (interval->isLocal() != storage.isLocal) continue;
    if (access.site.isAsync()) {
      races = races || interval->conflictsWith(touched.stream, touched.bytes, touched.touch);
    } else {
      interval->add(touched.stream, touched.bytes, access.lane, touched.touch);
    }
  }
  if (races) doubts_.races[storage.index] = true;
  if (!access.site.isAsync()) return;
  if (!newCopy_) newCopy_ = touched;
  newCopy_->bytes.end = touched.bytes.end;
}

void BoxEvidence::trackWritten(const LaneAccess& access, bool movesInLeap) {
  if (doubts_.unwrittenReads[access.object]) return;
  const LaunchObject& object = objects_[access.object];
  const bool isPrivate = object.plan->kind == ObjectKind::Private;
  const uint64_t size = object.size * (isPrivate ? access.laneCount : 1);
  Bitmap& written = written_[access.object];
  if (written.empty() && size <= kMaxTrackedBytes) written = Bitmap(size);

  const auto base = static_cast<int64_t>(isPrivate ? access.lane * object.size : 0);
  const Span bytes{base + access.offset.low, base + access.offset.high + access.size};
  if (written.empty() || (access.site.reads() && !written.hasAll(bytes))) {
    doubts_.unwrittenReads[access.object] = true;
  } else if (!access.site.reads() && access.isCertain && movesInLeap) {
    // The span stands for all iterations, and an early one may read what only a late one writes.
    writesOfLeap_.emplace_back(access.object, bytes);
  } else if (!access.site.reads() && access.isCertain) {
    written.set(bytes);
  }
}

void BoxEvidence::endLeap() {
  for (const auto& [object, bytes] : std::exchange(writesOfLeap_, {})) written_[object].set(bytes);
}

size_t BoxEvidence::streamFor(uint32_t storage, const Steps& step) {
  const uint64_t iterations = step[kIterationAxis] == 0 ? 1 : arithmetic_.iterations();
  for (size_t index = streams_.size(); index-- > 0;) {
    if (streams_[index].storage == storage && streams_[index].step == step &&
        streams_[index].iterations == iterations) {
      return index;
    }
  }
  streams_.push_back({storage, step, iterations});
  return streams_.size() - 1;
}

void BoxEvidence::doubtAllRaces() { doubts_.races.assign(doubts_.races.size(), true); }

std::vector<Stream> BoxEvidence::takeStreams() {
  for (Stream& stream : streams_) {
    for (std::vector<Span>& spans : stream.bytes) coalesce(spans);
  }
  return std::move(streams_);
}

}  // namespace clscope::runtime
