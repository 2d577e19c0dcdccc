#include "runtime/checks/consequences.h"

#include <algorithm>

#include "runtime/checks/describe.h"

namespace clscope::runtime {
namespace {

/// The objects whose contents may have brought the problem about. None for a race.
std::span<const ObjectId> inputsOf(const CheckedLaunch& launch, const Problem& problem) {
  const FindingKind kind = kindOf(problem.fault);
  if (kind == FindingKind::DataRace || kind == FindingKind::BarrierDivergence) return {};
  return launch.plan.sites[problem.at.site].inputs;
}

bool hadRace(const Storage* storage) { return storage != nullptr && storage->hadUnsuppressedRace; }

/// The other storages with a race whose contents decide where the two sides of this one land.
std::set<const Storage*> racesBehind(const CheckedLaunch& launch, const Problem& race) {
  std::set<const Storage*> storages;
  for (const SiteId site : {race.at.site, race.other.value_or(race.at).site}) {
    for (const ObjectId input : launch.plan.sites[site].inputs) {
      if (const Storage* storage = launch.objects[input].storage; hadRace(storage)) storages.insert(storage);
    }
  }
  storages.erase(launch.objects[race.object].storage);
  return storages;
}

/// Of two races that could each explain the other, both stay.
void removeRacesFromRaces(const CheckedLaunch& launch, std::vector<Problem>& problems) {
  std::set<const Storage*> causes;
  for (const Problem& problem : problems) {
    if (problem.fault == Fault::Race && racesBehind(launch, problem).empty() &&
        !isSuppressed(describe(launch, problem)))
      causes.insert(launch.objects[problem.object].storage);
  }
  std::erase_if(problems, [&](const Problem& problem) {
    return problem.isRace() && std::ranges::any_of(racesBehind(launch, problem),
                                                   [&](const Storage* storage) { return causes.contains(storage); });
  });
}

/// An unwritten value from a buffer may be used, and also be handed through local memory to others who use it.
void removeUsesAtSecondHand(const CheckedLaunch& launch, std::vector<Problem>& problems) {
  std::set<ObjectId> reported;
  for (const Problem& problem : problems) {
    if (problem.fault == Fault::UnwrittenUse && launch.objects[problem.object].plan->hasRegion() &&
        !isSuppressed(describe(launch, problem))) {
      reported.insert(problem.object);
    }
  }
  std::erase_if(problems, [&](const Problem& problem) {
    const compiler::MemoryObject& origin = *launch.objects[problem.object].plan;
    return problem.fault == Fault::UnwrittenUse && origin.isLocal() &&
           std::ranges::any_of(origin.storedFrom, [&](ObjectId source) { return reported.contains(source); });
  });
}

}  // namespace

std::set<const Storage*> excusedCauses(const CheckedLaunch& launch, const std::vector<Problem>& problems,
                                       const RaceSearch& doubts) {
  std::set<const Storage*> causes;
  if (!launch.hasExcuses()) return causes;
  const auto add = [&](std::span<const ObjectId> inputs) {
    for (const ObjectId input : inputs) {
      const Storage* storage = launch.objects[input].storage;
      if (storage != nullptr && storage->hasExcusedSites) causes.insert(storage);
    }
  };
  const auto isSought = [&](ObjectId id) {
    const Storage* storage = launch.objects[id].storage;
    return storage != nullptr && doubts[storage->firstObject].scrutiny == Scrutiny::Exact;
  };
  for (const Problem& problem : problems) add(inputsOf(launch, problem));
  for (const compiler::Site& site : launch.plan.sites) {
    if (site.isAccess() && std::ranges::any_of(site.objects, isSought)) add(site.inputs);
  }
  return causes;
}

void removeConsequences(const CheckedLaunch& launch, const std::set<ObjectId>& shortChanged,
                        std::vector<Problem>& problems) {
  std::erase_if(problems, [&](const Problem& problem) {
    const FindingKind kind = kindOf(problem.fault);
    const bool usesWrites = kind == FindingKind::UninitializedValue || kind == FindingKind::UndefinedArithmetic;
    return std::ranges::any_of(inputsOf(launch, problem), [&](ObjectId input) {
      return hadRace(launch.objects[input].storage) || (usesWrites && shortChanged.contains(input));
    });
  });
  removeRacesFromRaces(launch, problems);
  removeUsesAtSecondHand(launch, problems);
}

}  // namespace clscope::runtime
