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
    for (const auto& [line, sites] : lines_) firsts_.push_back(sites.front());
  }

  bool isWorthAsking() const {
    constexpr size_t kMostLines = 32;
    return lines_.size() <= kMostLines;
  }

  bool areFencesSuppressed() const {
    return std::ranges::all_of(firsts_, [&](SiteId one) {
      return std::ranges::all_of(firsts_, [&](SiteId other) {
        return !mayRace(one, other) || isSuppressed(findingFor(one, other, Fault::WrongFence));
      });
    });
  }

  std::vector<SiteId> silentSites() const {
    std::vector<SiteId> silent;
    for (const auto& [line, sites] : lines_) {
      if (!isSilent(sites.front())) continue;
      std::ranges::copy_if(sites, std::back_inserter(silent), [&](SiteId id) { return hasOneObject(id); });
    }
    return silent;
  }

  /// Every site on the lines of these. None if an atomic is left, which the screen could not tell from them.
  std::vector<SiteId> sitesBeside(const std::set<SiteId>& racing) const {
    const auto placeOf = [](const auto& line) { return std::pair(std::get<0>(line), std::get<1>(line)); };
    std::set<std::pair<std::string_view, unsigned>> places;
    for (const auto& [line, sites] : lines_) {
      if (std::ranges::any_of(sites, [&](SiteId id) { return racing.contains(id); })) places.insert(placeOf(line));
    }
    std::vector<SiteId> beside;
    for (const auto& [line, sites] : lines_) {
      for (const SiteId id : sites) {
        if (places.contains(placeOf(line)) && hasOneObject(id)) {
          beside.push_back(id);
        } else if (launch_.plan.sites[id].scope != compiler::Scope::None) {
          return {};
        }
      }
    }
    return beside;
  }

 private:
  bool hasOneObject(SiteId id) const { return launch_.plan.sites[id].objects.size() == 1; }

  bool mayRace(SiteId one, SiteId other) const {
    const Site& a = launch_.plan.sites[one];
    const Site& b = launch_.plan.sites[other];
    return (a.writes() || b.writes()) && std::min(a.scope, b.scope) != compiler::Scope::Device;
  }

  Finding findingFor(SiteId one, SiteId other, Fault fault) const {
    Problem problem = raceBetween({one}, {other}, storage_, 0, launch_.plan, launch_.objects);
    problem.fault = fault;
    problem.offset = 0;
    Finding finding = describe(launch_, problem);
    // A suppression that goes by the message may cover some elements only.
    finding.message.clear();
    return finding;
  }

  bool isSilent(SiteId one, SiteId other) const {
    const bool hasFences = !launch_.kernel.barriers.empty() || launch_.plan.synchronises;
    return !mayRace(one, other) || (wouldBeSilent(findingFor(one, other, Fault::Race)) &&
                                    (!hasFences || wouldBeSilent(findingFor(one, other, Fault::WrongFence))));
  }

  bool isSilent(SiteId one) const {
    if (!std::ranges::all_of(firsts_, [&](SiteId other) { return other == one || isSilent(one, other); })) return false;
    // Where a write was reported as racing with a read, its race with itself is the same bug.
    return isSilent(one, one) || std::ranges::any_of(firsts_, [&](SiteId other) {
             return other != one && mayRace(one, other) && !isSuppressed(findingFor(one, other, Fault::Race));
           });
  }

  const CheckedLaunch& launch_;
  const Storage& storage_;
  std::map<std::tuple<std::string_view, unsigned, compiler::SiteKind, compiler::Scope>, std::vector<SiteId>> lines_;
  std::vector<SiteId> firsts_;  ///< One site stands for each line.
};

}  // namespace

void excuseKnownRaces(CheckedLaunch& launch, Storage& storage, const RaceSearch& search) {
  const KnownRace known = search[storage.firstObject].known;
  if (known == KnownRace::None) return;
  const bool mayLackFence =
      !launch.kernel.barriers.empty() && mayBeSuppressed(FindingKind::DataRace, launch.kernel.info->name);
  const bool isAliased = std::ranges::count(launch.objects.planned(), &storage, &LaunchObject::storage) > 1;
  const bool wasFound = known == KnownRace::Found;
  if (known == KnownRace::SuppressedFences && !isAliased) {
    storage.knownRace = known;
    storage.takesAnyFence = true;
    return;
  }
  if (!wasFound && !mayLackFence) return;
  const Excuser excuser(launch, storage);
  storage.takesAnyFence = mayLackFence && excuser.isWorthAsking() && excuser.areFencesSuppressed();
  if (storage.takesAnyFence) storage.knownRace = KnownRace::SuppressedFences;
  if (!wasFound) return;
  const std::vector<SiteId> silent = excuser.isWorthAsking() ? excuser.silentSites() : std::vector<SiteId>();
  const std::vector<SiteId> accused = excuser.sitesBeside(search.racingSites);
  launch.excusedSites.insert(silent.begin(), silent.end());
  launch.accusedSites.insert(accused.begin(), accused.end());
  storage.hasExcusedSites = !silent.empty() || !accused.empty();
  if (storage.hasExcusedSites) storage.knownRace = known;
}

}  // namespace clscope::runtime
