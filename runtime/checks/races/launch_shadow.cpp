#include "runtime/checks/races/launch_shadow.h"

#include <algorithm>
#include <bitset>
#include <mutex>

namespace clscope::runtime {
namespace {

Party unpack(LaunchShadow::Mark mark) {
  return {static_cast<compiler::SiteId>(mark % (1U << compiler::kSiteBits)), (mark >> compiler::kSiteBits) - 1};
}

/// One value for each cell of a page, which takes no memory until one is set.
template <typename T>
class Plane {
 public:
  T operator[](size_t cell) const { return values_ ? (*values_)[cell] : T{}; }
  bool empty() const { return values_ == nullptr; }
  void set(size_t cell, T value) {
    if (!values_) values_ = std::make_unique<std::array<T, LaunchShadow::kPageCells>>();
    (*values_)[cell] = value;
  }
  /// Gives the one of the two that is not kept.
  T keepLower(size_t cell, T value) {
    const T old = (*this)[cell];
    if (old != 0 && old < value) return value;
    set(cell, value);
    return old;
  }

 private:
  std::unique_ptr<std::array<T, LaunchShadow::kPageCells>> values_;
};

}  // namespace

struct LaunchShadow::Page {
  std::mutex mutex;
  /// For each role, the lowest work-item and the lowest of any other group.
  std::array<Plane<Mark>, kRoleCount> lowest;
  std::array<Plane<Mark>, kRoleCount> second;
  /// What the lowest writer's group stored, and the lowest writer whose group stored something else.
  Plane<uint32_t> value;
  std::bitset<kPageCells> hasOneValue;
  Plane<Mark> dissenter;
  std::bitset<kPageCells> isVisited;
  std::bitset<kPageCells> isContested;

  void add(const Visit& visit) {
    const size_t cell = visit.cell % kPageCells;
    if (isVisited[cell]) isContested[cell] = true;
    isVisited[cell] = true;
    for (size_t role = 0; role < kRoleCount; ++role) {
      const Mark mark = visit.parties[role];
      if (mark == 0) continue;
      const Mark loser = lowest[role].keepLower(cell, mark);
      if (loser != 0) second[role].keepLower(cell, loser);
      if (role != indexOf(Role::Write)) continue;

      if (loser != 0 && (!hasOneValue[cell] || visit.onlyValue != value[cell])) dissenter.keepLower(cell, loser);
      if (loser == mark) continue;
      hasOneValue[cell] = visit.onlyValue.has_value();
      if (visit.onlyValue) value.set(cell, *visit.onlyValue);
    }
  }

  void findRacesAt(size_t cell, const std::function<uint64_t(uint64_t)>& groupOf, auto handle) const {
    constexpr std::array<std::pair<Role, Role>, 4> kPairs{{{Role::Read, Role::Write},
                                                           {Role::Read, Role::AtomicWrite},
                                                           {Role::AtomicRead, Role::Write},
                                                           {Role::AtomicWrite, Role::Write}}};
    for (const auto& [first, other] : kPairs) {
      bool isFound = false;
      for (const Mark a : {lowest[indexOf(first)][cell], second[indexOf(first)][cell]}) {
        for (const Mark b : {lowest[indexOf(other)][cell], second[indexOf(other)][cell]}) {
          if (a == 0 || b == 0 || groupOf(unpack(a).item) == groupOf(unpack(b).item)) continue;
          handle(a, b);
          isFound = true;
          break;
        }
      }
      if (isFound) return;
    }
    if (dissenter[cell] != 0) handle(dissenter[cell], lowest[indexOf(Role::Write)][cell]);
  }
};

LaunchShadow::~LaunchShadow() {
  for (const std::atomic<Page*>& page : pages_) delete page.load();
}

void LaunchShadow::reserve(uint64_t cellCount) { pages_ = std::vector<std::atomic<Page*>>(cellCount / kPageCells + 1); }

void LaunchShadow::add(std::span<const Visit> visits) {
  std::atomic<Page*>& slot = pages_[visits.front().cell / kPageCells];
  Page* page = slot.load();
  if (page == nullptr) {
    auto fresh = std::make_unique<Page>();
    if (slot.compare_exchange_strong(page, fresh.get())) page = fresh.release();
  }
  const std::scoped_lock lock(page->mutex);
  for (const Visit& visit : visits) page->add(visit);
}

void LaunchShadow::findRaces(const std::function<uint64_t(uint64_t)>& groupOf, const RaceHandler& handle) const {
  for (size_t index = 0; index < pages_.size(); ++index) {
    const Page* page = pages_[index].load();
    if (page == nullptr || page->isContested.none()) continue;
    for (size_t cell = 0; cell < kPageCells; ++cell) {
      if (!page->isContested[cell]) continue;
      page->findRacesAt(cell, groupOf,
                        [&](Mark a, Mark b) { handle(index * kPageCells + cell, unpack(a), unpack(b)); });
    }
  }
}

}  // namespace clscope::runtime
