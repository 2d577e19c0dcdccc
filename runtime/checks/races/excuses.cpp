#include "runtime/checks/races/excuses.h"

#include <algorithm>
#include <map>

#include "runtime/checks/describe.h"
#include "runtime/checks/races/race_detector.h"
#include "runtime/findings/reports.h"

namespace clscope::runtime {
namespace {

using compiler::Site;

class Excuser {
 public:
  Excuser(const CheckedLaunch& launch, const Storage& storage) : launch_(launch), storage_(storage) {
    for (SiteId id = 0; id < launch.plan.sites.size(); ++id) {
      const Site& site = launch.plan.sites[id];
      const auto isHere = [&](ObjectId object) { return launch.objects[object].storage == &storage; };
      if (!site.isAccess() || std::ranges::none_of(site.objects, isHere)) continue;
      const compiler::SourceLocation& at = site.callPath.front();
      lines_[{at.file, at.line, site.kind, site.scope}].push_back(id);
    }
  }

  bool isWorthAsking() const {
    constexpr size_t kMostLines = 32;
    return lines_.size() <= kMostLines;
  }

  bool areFencesSuppressed() const {
    return std::ranges::all_of(
        lines_, [&](const auto& line) { return holdsForAll(line.second.front(), Fault::WrongFence, isSuppressed); });
  }

  std::vector<SiteId> silentSites() const {
    std::vector<SiteId> silent;
    for (const auto& [line, sites] : lines_) {
      if (!holdsForAll(sites.front(), Fault::Race, wouldBeSilent) ||
          !holdsForAll(sites.front(), Fault::WrongFence, wouldBeSilent))
        continue;
      std::ranges::copy_if(sites, std::back_inserter(silent),
                           [&](SiteId id) { return launch_.plan.sites[id].objects.size() == 1; });
    }
    return silent;
  }

 private:
  /// Tests the finding for a race with each site in turn.
  bool holdsForAll(SiteId id, Fault fault, bool (*test)(const Finding&)) const {
    if (fault == Fault::WrongFence && launch_.kernel.barriers.empty()) return true;
    return std::ranges::all_of(lines_, [&](const auto& line) {
      const SiteId otherId = line.second.front();
      const Site& site = launch_.plan.sites[id];
      const Site& other = launch_.plan.sites[otherId];
      if (!(site.writes() || other.writes()) || std::min(site.scope, other.scope) == compiler::Scope::Device)
        return true;
      Problem problem = raceBetween({id}, {otherId}, storage_, 0, launch_.plan, launch_.objects);
      problem.fault = fault;
      problem.offset = 0;
      return test(describe(launch_, problem));
    });
  }

  const CheckedLaunch& launch_;
  const Storage& storage_;
  std::map<std::tuple<std::string_view, unsigned, compiler::SiteKind, compiler::Scope>, std::vector<SiteId>> lines_;
};

}  // namespace

void excuseSilentRaces(CheckedLaunch& launch, Storage& storage, KnownRace known) {
  if (known == KnownRace::None) return;
  const bool mayLackFence =
      !launch.kernel.barriers.empty() && mayBeSuppressed(FindingKind::DataRace, launch.kernel.info->name);
  const bool isAliased = std::ranges::count(launch.objects.planned(), &storage, &LaunchObject::storage) > 1;
  const bool wasFound = known >= KnownRace::WrongFence;
  if (known == KnownRace::SuppressedFences && !isAliased) {
    storage.knownRace = known;
    storage.takesAnyFence = true;
    return;
  }
  if (!wasFound && !mayLackFence) return;
  const Excuser excuser(launch, storage);
  if (!excuser.isWorthAsking()) return;
  storage.takesAnyFence = mayLackFence && excuser.areFencesSuppressed();
  if (storage.takesAnyFence) storage.knownRace = KnownRace::SuppressedFences;
  if (!wasFound) return;
  for (const SiteId site : excuser.silentSites()) {
    launch.excusedSites.insert(site);
    storage.knownRace = known;
  }
}

}  // namespace clscope::runtime
