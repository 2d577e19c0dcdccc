#include "runtime/checks/races/local_screen.h"

namespace clscope::runtime {
namespace {

constexpr unsigned kItemBits = 16;
constexpr uint64_t kAllAtomics = (1U << kItemBits) - 1;

}  // namespace

LocalScreen::LocalScreen(const compiler::CheckPlan& plan, const LaunchObjects& objects) : plan_(plan) {
  for (const LaunchObject& object : objects.planned()) {
    if (!object.plan->isLocal() || !object.storage->watchesRaces) continue;
    owners_.resize(object.storage->index + 1);
    owners_.back().resize(object.storage->cellCount());
  }
}

bool LocalScreen::isHarmless(std::span<const Touching> log) {
  const uint64_t round = ++round_ << kItemBits;
  for (const bool takesWrites : {true, false}) {
    bool hasAny = false;
    for (const Touching& touching : log) {
      const compiler::Site& site = plan_.sites[touching.site];
      if (site.writes() != takesWrites || !touching.storage->isLocal) continue;
      hasAny = true;
      const uint64_t own = round | (site.scope >= compiler::Scope::WorkGroup ? kAllAtomics : touching.item);
      const unsigned shift = touching.storage->cellShift;
      uint64_t* owners = owners_[touching.storage->index].data();
      for (uint64_t cell = touching.position >> shift; cell << shift < touching.position + touching.size; ++cell) {
        if (owners[cell] >= round && owners[cell] != own) return false;
        if (takesWrites) owners[cell] = own;
      }
    }
    if (!hasAny) break;
  }
  return true;
}

}  // namespace clscope::runtime
