// The screen's rule for one cell, or for a vector of neighbouring ones.
//
// Each cell has a tag for its reader, its writer and its atomic user. A tag names a work-item and a phase, which is the
// time between two barriers, and tags only grow. So one comparison tells whether a barrier of this group has ordered an
// earlier access.
#pragma once

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <utility>

#include "runtime/checks/races/screen_pages.h"

namespace clscope::runtime {

/// The tags that the present phase of one address space gives out follow `phase`, which itself stands for several
/// work-items. Those from `group` up to it are ordered before the present, and lower ones are other groups'.
struct ScreenClock {
  ScreenPages::Tag group = 0;
  ScreenPages::Tag phase = 1;

  ScreenPages::Tag tagOf(uint32_t item) const { return phase + 1 + item; }
};

/// For Scrutiny::ScreenOnce, whose pages hold a bit for each cell. Gives whether any of these was written before.
[[gnu::always_inline]] inline bool markWritten(ScreenPages& pages, uint64_t first, uint64_t end) {
  constexpr unsigned kBits = ScreenSummary::kWordBits;
  bool isRepeated = false;
  while (first < end) {
    const auto count = static_cast<unsigned>(std::min<uint64_t>(end - first, kBits - first % kBits));
    const ScreenPages::Tag bits = ~0U >> (kBits - count) << first % kBits;
    ScreenPages::Tag& word = *pages.at(first / kBits);
    isRepeated |= (word & bits) != 0;
    word |= bits;
    first += count;
  }
  return isRepeated;
}

/// Leaves one site's tags, and notes what they meet. `Tags` is one tag or a vector of them.
template <typename Tags>
class Tagger {
 public:
  using Tag = ScreenPages::Tag;
  using Plane = ScreenPages::Plane;
  using Mask = decltype(Tags{} == Tags{});

  [[gnu::always_inline]] Tagger(ScreenClock clock, const ScreenPages& pages, Plane own)
      : clock_(clock), planes_(pages.planesFor(own)), writes_(own == Plane::Written) {}

  /// `cells` is what ScreenPages::at gives.
  [[gnu::always_inline]] void touch(Tag* cells, Tags self, Mask isActive) {
    checkOtherPlanes(cells, self, isActive);
    const Tags earlier = load(cells + planes_.own);
    const Mask meetsOwnKind = isRival(earlier, self) & isActive;
    note(ownRival_, earlier, meetsOwnKind);
    // Another group's tag stays, since it is a rival to all that this worker will run.
    const Tags several = lower(earlier, Tags{} + clock_.phase);
    const Tags later = meetsOwnKind ? several : (isActive ? self : earlier);
    std::memcpy(cells + planes_.own, &later, sizeof later);
  }

  /// For a write of one cell, in a storage that keeps values.
  void write(Tag* cell, Tag self, Tag value, const ScreenPages& pages) {
    const Tag writer = cell[planes_.own];
    Tag& mixed = cell[pages.startOf(Plane::Mixed)];
    if (writer >= clock_.group && writer < clock_.phase) {
      mixed &= ~kMixedSinceBarrier;
    }
    if (std::exchange(cell[pages.startOf(Plane::Values)], value) != value && writer != 0) {
      mixed |= kEverMixed | (writer < clock_.phase ? 0 : kMixedSinceBarrier);
    }
    touch(cell, self, true);
    // No barrier hides an overwritten value from another group.
    note(conflict_, std::exchange(ownRival_, kNobody),
         (mixed & (writer < clock_.group ? kEverMixed : kMixedSinceBarrier)) != 0);
  }

  [[gnu::always_inline]] Doubt doubt() const {
    const Tags rivals = writes_ ? lower(conflict_, ownRival_) : conflict_;
    if (!any(rivals != kNobody)) return {};
    return {any(conflict_ != kNobody) ? Scrutiny::Exact : Scrutiny::ScreenValues, any(rivals < clock_.group)};
  }

 private:
  static constexpr Tag kNobody = ~Tag{0};
  static constexpr Tag kEverMixed = 1;
  static constexpr Tag kMixedSinceBarrier = 2;

  [[gnu::always_inline]] static Tags lower(Tags a, Tags b) { return a < b ? a : b; }
  [[gnu::always_inline]] static void note(Tags& lowest, Tags rival, Mask counts) {
    lowest = lower(lowest, counts ? rival : Tags{} + kNobody);
  }

  [[gnu::always_inline]] static Tags load(const Tag* cells) {
    Tags tags;
    std::memcpy(&tags, cells, sizeof tags);
    return tags;
  }

  [[gnu::always_inline]] static bool any(Mask mask) {
    if constexpr (std::is_same_v<Mask, bool>) {
      return mask;
    } else {
      return __builtin_reduce_or(mask) != 0;
    }
  }

  /// Whether nothing orders an earlier access before the one of `self`.
  [[gnu::always_inline]] Mask isRival(Tags earlier, Tags self) const {
    const Mask isOthers = (earlier != 0) & (earlier != self);
    return isOthers & (earlier - clock_.group >= clock_.phase - clock_.group);
  }

  [[gnu::always_inline]] void checkOtherPlanes(const Tag* cells, Tags self, Mask isActive) {
#pragma unroll
    for (const int plane : planes_.others) {
      if (plane < 0) return;
      const Tags earlier = load(cells + plane);
      note(conflict_, earlier, isRival(earlier, self) & isActive);
    }
  }

  const ScreenClock clock_;
  const ScreenPages::Planes planes_;
  const bool writes_;
  /// The lowest rivals that were met in the other planes, and in its own.
  Tags conflict_ = Tags{} + kNobody;
  Tags ownRival_ = Tags{} + kNobody;
};

}  // namespace clscope::runtime
