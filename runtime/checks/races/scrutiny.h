#pragma once

#include <algorithm>
#include <cstdint>
#include <set>
#include <vector>

#include "runtime/checks/proof/proof_order.h"

namespace clscope::runtime {

/// How closely a launch looks for races in one storage. Each level costs more than the one before it.
enum class Scrutiny : uint8_t {
  None,
  /// The next three are RaceScreen's. It misses no race, but can only say that there may be one. This one is for a
  /// buffer that is only written, and passes it if no cell is written twice.
  ScreenOnce,
  /// Passes accesses that one work-item makes, or that a barrier orders.
  Screen,
  /// Also passes writes that store equal values.
  ScreenValues,
  /// RaceDetector.
  Exact,
};

constexpr bool isScreen(Scrutiny scrutiny) { return scrutiny != Scrutiny::None && scrutiny != Scrutiny::Exact; }

/// What a screen could not rule out.
struct Doubt {
  Scrutiny needed = Scrutiny::None;
  bool spansGroups = false;
};

/// What an earlier launch found in a storage.
enum class KnownRace : uint8_t {
  None,
  Unasked,           ///< There was no earlier launch.
  SuppressedFences,  ///< Suppressions cover every wrong fence that it could have.
  Found,
};

/// What a launch is asked to do about its proof, and about the races that this leaves open.
struct RaceSearch {
  struct Order {
    Scrutiny scrutiny = Scrutiny::None;
    KnownRace known = KnownRace::None;
    bool mayRaceBetweenGroups = true;
  };

  ProofOrder proof;
  bool isSecondRun = false;
  bool isInOrder = false;      ///< Even if the search does not need it.
  bool expectsDoubts = false;  ///< Earlier launches took the exact second run.
  /// By Storage::firstObject; `others` is for those past its end.
  std::vector<Order> byObject;
  Order others{Scrutiny::Exact};
  /// So much memory can be copied for a second run in about the time that the launch takes anyway.
  uint64_t cheapBytes = UINT64_MAX;
  /// Those of the races that have been found and are not suppressed.
  std::set<uint32_t> racingSites;
  uint64_t mostGroups = UINT64_MAX;  ///< Only the first ones run.

  bool hasExactOrder() const { return std::ranges::count(byObject, Scrutiny::Exact, &Order::scrutiny) != 0; }
  Order operator[](size_t object) const { return object < byObject.size() ? byObject[object] : others; }
  Order& orderFor(size_t object) {
    if (object >= byObject.size()) byObject.resize(object + 1, others);
    return byObject[object];
  }
};

}  // namespace clscope::runtime
