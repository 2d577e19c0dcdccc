#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "runtime/checks/problem.h"
#include "runtime/checks/races/role.h"

namespace clscope::runtime {

/// Finds the races between work-groups in one storage. Each group hands in what it did to each cell when it ends, and
/// the shadow keeps the lowest work-items, so the order in which groups end changes nothing.
class LaunchShadow {
 public:
  static constexpr uint64_t kPageCells = 256;

  /// A party in one word that sorts by work-item. 0 is nobody.
  using Mark = uint64_t;
  static Mark markOf(const Party& party) { return (party.item + 1) << compiler::kSiteBits | party.site; }

  /// What one group did to one cell.
  struct Visit {
    uint64_t cell;
    std::array<Mark, kRoleCount> parties{};
    std::optional<uint32_t> onlyValue;  ///< Set if all that the group's plain writes stored is this.
  };

  LaunchShadow() = default;
  LaunchShadow(const LaunchShadow&) = delete;
  LaunchShadow& operator=(const LaunchShadow&) = delete;
  ~LaunchShadow();

  void reserve(uint64_t cellCount);
  /// False unless reserve() was called.
  bool isInUse() const { return !pages_.empty(); }
  /// The visits lie in one page. Any thread may call it.
  void add(std::span<const Visit> visits);

  using RaceHandler = std::function<void(uint64_t cell, Party reader, Party writer)>;
  /// Gives up to two races for each cell, with different readers. The "reader" writes too if no reader takes part.
  void findRaces(const std::function<uint64_t(uint64_t item)>& groupOf, const RaceHandler& handle) const;

 private:
  struct Page;

  std::vector<std::atomic<Page*>> pages_;
};

}  // namespace clscope::runtime
