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
  ScreenPages::Tag group = 1;
  ScreenPages::Tag phase = 1;

  ScreenPages::Tag tagOf(uint32_t item) const { return phase + 1 + item; }
};

/// The earlier tags that some accesses have met, without a branch for each. `Tags` is one tag or a vector of them.
template <typename Tags>
class Encounters {
 public:
  [[gnu::always_inline]] void add(Tags earlier, Tags self) {
    // 0, which is nobody, wraps around.
    lowest_ = lower(lowest_, earlier - 1);
    highest_ = higher(highest_, earlier == self ? Tags{} : earlier);
  }

  [[gnu::always_inline]] bool hasOtherGroup(ScreenClock clock) const { return any(lowest_ < clock.group - 1); }
  [[gnu::always_inline]] bool hasRival(ScreenClock clock) const {
    return any((lowest_ < clock.group - 1) | (highest_ >= clock.phase));
  }

 private:
  [[gnu::always_inline]] static Tags lower(Tags a, Tags b) { return a < b ? a : b; }
  [[gnu::always_inline]] static Tags higher(Tags a, Tags b) { return a < b ? b : a; }

  [[gnu::always_inline]] static bool any(auto mask) {
    if constexpr (std::is_integral_v<Tags>) {
      return mask != 0;
    } else {
      return __builtin_reduce_or(mask) != 0;
    }
  }

  Tags lowest_ = ~Tags{};
  Tags highest_{};
};

/// Leaves one site's tags, and notes what they meet.
template <typename Tags, bool Writes, unsigned OtherPlanes>
class Tagger {
 public:
  using Tag = ScreenPages::Tag;
  using Mask = decltype(Tags{} == Tags{});

  [[gnu::always_inline]] Tagger(ScreenClock clock, ScreenPages::Planes planes) : clock_(clock), planes_(planes) {}

  /// `cells` is what ScreenPages::Table::at gives.
  [[gnu::always_inline]] void touch(Tag* cells, Tags self, Mask isActive) {
    meetOtherPlanes(cells, self, isActive);
    const Tags earlier = load(cells + planes_.own);
    if constexpr (Writes) writers_.add(isActive ? earlier : Tags{}, self);
    // A writer that has a rival raises a doubt, after which it does not matter whose tag stays.
    const Tags later = isActive ? (Writes ? self : joined(earlier, self)) : earlier;
    std::memcpy(cells + planes_.own, &later, sizeof later);
  }

  /// For a write of one cell, in a storage that keeps values.
  [[gnu::always_inline]] void write(Tag* cell, Tag self, Tag value) {
    meetOtherPlanes(cell, self, true);
    const Tag writer = std::exchange(cell[planes_.own], joined(cell[planes_.own], self));
    Tag& mixed = cell[planes_.mixed];
    const bool differs = (std::exchange(cell[planes_.values], value) != value) & (writer != 0);
    if (!differs && mixed == 0) return;
    if (writer >= clock_.group && writer < clock_.phase) mixed &= kEverMixed;
    if (differs) mixed |= kEverMixed | (writer < clock_.phase ? 0 : kMixedSinceBarrier);
    // No barrier hides an overwritten value from another group.
    if ((mixed & (writer < clock_.group ? kEverMixed : kMixedSinceBarrier)) != 0) conflicts_.add(writer, self);
  }

  [[gnu::always_inline]] Doubt doubt() const {
    const bool conflicts = conflicts_.hasRival(clock_);
    if (!conflicts && !writers_.hasRival(clock_)) return {};
    return {conflicts ? Scrutiny::Exact : Scrutiny::ScreenValues,
            conflicts_.hasOtherGroup(clock_) || writers_.hasOtherGroup(clock_)};
  }

 private:
  static constexpr Tag kEverMixed = 1;
  static constexpr Tag kMixedSinceBarrier = 2;

  [[gnu::always_inline]] static Tags load(const Tag* cells) {
    Tags tags;
    std::memcpy(&tags, cells, sizeof tags);
    return tags;
  }

  /// The tag for an earlier access and this one together. Another group's stays, since it is a rival to all that this
  /// worker will run.
  [[gnu::always_inline]] Tags joined(Tags earlier, Tags self) const {
    const Tags inGroup = (earlier == self ? Tags{} : earlier) < clock_.phase ? self : Tags{} + clock_.phase;
    return earlier - 1 < clock_.group - 1 ? earlier : inGroup;
  }

  [[gnu::always_inline]] void meetOtherPlanes(const Tag* cells, Tags self, Mask isActive) {
    for (unsigned other = 0; other < OtherPlanes; ++other)
      conflicts_.add(isActive ? load(cells + planes_.others[other]) : Tags{}, self);
  }

  const ScreenClock clock_;
  const ScreenPages::Planes planes_;
  Encounters<Tags> conflicts_;
  Encounters<Tags> writers_;  ///< They are no conflict if they stored the same values.
};

}  // namespace clscope::runtime
