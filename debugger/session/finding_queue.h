#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "debugger/session/kernel_source.h"
#include "debugger/session/position.h"
#include "debugger/timeline/timeline.h"

namespace clscope::debugger {

struct PlacedFinding {
  runtime::Finding finding;
  Position position;
  std::optional<Position> otherSide;  ///< Of a race.
};

/// The findings of one launch at which the user has not stopped yet, and the moments at which they happen.
class FindingQueue {
 public:
  /// `shown` outlives the launch, so that a bug stops the program once.
  FindingQueue(Timeline& timeline, KernelSource& source, std::set<std::string>& shown)
      : timeline_(timeline), source_(source), shown_(shown) {}

  /// Ignores those that are suppressed, queued or shown. Returns whether any was new.
  bool add(std::vector<runtime::Finding> findings);
  void clear() { waiting_.clear(); }

  std::optional<uint64_t> firstGroup() const;
  /// The earliest one up to the end of this group, or only of this work-item. Placing it moves the timeline.
  const PlacedFinding* first(uint64_t lastGroup, std::optional<uint32_t> onlyItem = std::nullopt);
  /// Whether the work-item has one.
  bool concerns(ItemIndex item) const;
  PlacedFinding take(const PlacedFinding& finding);

 private:
  struct Entry {
    PlacedFinding placed;
    std::string key;
    ItemIndex item;
    bool isPlaced = false;
  };

  struct Access {
    Position before;
    Address address;
    uint64_t phase;
    bool writes;
  };

  void place(Entry& entry);
  bool placeRace(Entry& entry);
  std::vector<Access> accessesOf(ItemIndex item, const runtime::Location& line);

  Timeline& timeline_;
  KernelSource& source_;
  std::set<std::string>& shown_;
  std::vector<Entry> waiting_;
};

}  // namespace clscope::debugger
