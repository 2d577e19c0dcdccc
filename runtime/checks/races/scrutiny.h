#pragma once

#include <cstdint>
#include <vector>

namespace clscope::runtime {

/// How closely a launch looks for races in one storage. Each level costs more than the one before it.
enum class Scrutiny : uint8_t {
  None,
  /// RaceScreen. It misses no race, but can only say that there may be one.
  Screen,
  /// The same, and it passes writes that store equal values.
  ScreenValues,
  /// RaceDetector.
  Exact,
};

/// What a launch is asked to do about the races that the proof leaves open.
struct RaceSearch {
  /// By storage; `others` is for those past its end.
  std::vector<Scrutiny> byStorage;
  Scrutiny others = Scrutiny::Exact;
  /// A screened launch starts with a copy of the memory that it reads and writes. Past this size it is exact instead.
  uint64_t mostCopiedBytes = UINT64_MAX;

  Scrutiny operator[](size_t storage) const { return storage < byStorage.size() ? byStorage[storage] : others; }
};

}  // namespace clscope::runtime
