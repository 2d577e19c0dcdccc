#include "runtime/checks/races/choose_scrutiny.h"

#include <algorithm>

#include "runtime/checks/races/backup_plan.h"
#include "runtime/checks/races/excuses.h"

namespace clscope::runtime {
namespace {

using compiler::Scope;
using compiler::Site;

void forEachStorage(const CheckedLaunch& launch, auto visit) {
  for (SiteId index = 0; index < launch.plan.sites.size(); ++index) {
    const Site& site = launch.plan.sites[index];
    if (!site.isAccess()) continue;
    for (const ObjectId id : site.objects) {
      if (Storage* storage = launch.objects[id].storage) visit(index, site, *storage);
    }
  }
}

/// Up to Scrutiny::Screen any two writes raise a doubt, so the write of an update can stand for its read.
void skipReadsOfUpdates(CheckedLaunch& launch) {
  const std::span<const LaunchObject> objects = launch.objects.planned();
  if (launch.objects.hasWrittenAliases()) return;
  for (Storage& storage : launch.objects.storages()) {
    const auto refusesWrites = [&](const LaunchObject& object) {
      return object.storage == &storage && object.plan->isWritten && object.writeLimit != object.size;
    };
    storage.skipsReadsOfUpdates = storage.isScreened() && storage.scrutiny <= Scrutiny::Screen &&
                                  !storage.hasExcusedSites && std::ranges::none_of(objects, refusesWrites);
  }
}

void noteKindsOfAccess(const CheckedLaunch& launch) {
  forEachStorage(launch, [&](SiteId id, const Site& site, Storage& storage) {
    if (launch.excusedSites.contains(id) || (storage.skipsReadsOfUpdates && site.isReadOfUpdate())) return;
    const bool isAtomic = site.scope != Scope::None;
    const bool isTaggedAtomic = isAtomic || launch.accusedSites.contains(id);
    (isTaggedAtomic ? storage.hasAtomics : site.writes() ? storage.hasPlainWrites : storage.hasPlainReads) = true;
    // The screen knows neither events nor scopes.
    const bool isNarrow = isAtomic && !site.isAtomicForAll(storage.isLocal);
    if (storage.isScreened() && (site.isAsync() || isNarrow)) storage.scrutiny = Scrutiny::Exact;
    const bool isPlainOutput = site.kind == compiler::SiteKind::Write && !isTaggedAtomic && !storage.isLocal;
    if (storage.scrutiny == Scrutiny::ScreenOnce && !isPlainOutput) storage.scrutiny = Scrutiny::Screen;
  });
}

/// Some storages turn out to need the exact search instead, and some none.
void prepareScreens(CheckedLaunch& launch, const RaceSearch& search) {
  std::list<Storage>& storages = launch.objects.storages();
  const std::optional<BackupPlan> backups = planBackups(launch, search);
  const bool mayScreen = backups.has_value();
  for (Storage& storage : storages) {
    if (storage.isScreened() && mayScreen) excuseKnownRaces(launch, storage, search);
  }
  skipReadsOfUpdates(launch);
  noteKindsOfAccess(launch);
  for (Storage& storage : storages) {
    const bool mayRace =
        storage.hasPlainWrites || (storage.hasAtomics && storage.hasPlainReads) || launch.objects.roams();
    if (storage.isScreened() && !mayRace) storage.scrutiny = Scrutiny::None;
    if (storage.isScreened() && !mayScreen) storage.scrutiny = Scrutiny::Exact;
  }
  const bool mayDoubt = std::ranges::any_of(storages, &Storage::isScreened) || launch.hasExcuses();
  if (backups && mayDoubt && !search.isSecondRun) startBackups(launch, *backups);
}

}  // namespace

void chooseScrutiny(CheckedLaunch& launch, const RaceSearch& search) {
  std::list<Storage>& storages = launch.objects.storages();
  for (Storage& storage : storages) {
    const bool isOpen = storage.isWritten && !launch.proof->isRaceFree[storage.index];
    storage.scrutiny = isOpen ? search[storage.firstObject].scrutiny : Scrutiny::None;
  }
  if (std::ranges::any_of(storages, &Storage::isScreened)) prepareScreens(launch, search);

  const bool writesElsewhere = launch.objects.roams() && launch.plan.objects[compiler::kElsewhere].isWritten;
  launch.detectsRaces = std::ranges::count(storages, Scrutiny::Exact, &Storage::scrutiny) != 0 ||
                        (writesElsewhere && search.others.scrutiny != Scrutiny::None);
  launch.isInOrder =
      launch.detectsRaces && (launch.plan.synchronises || launch.kernel.options.debuggable || search.isInOrder);
  if (launch.isInOrder && launch.plan.synchronises) {
    // Atomics that have no race of their own may still order other accesses.
    forEachStorage(launch, [](SiteId /*id*/, const Site& site, Storage& storage) {
      if (site.scope != Scope::None) storage.scrutiny = Scrutiny::Exact;
    });
  }
  launch.screensRaces = std::ranges::any_of(storages, &Storage::isScreened);

  for (Storage& storage : storages) {
    if (storage.isScreened()) {
      storage.summary = std::make_unique<ScreenSummary>(storage.cellCount(), storage.scrutiny);
    } else if (storage.scrutiny == Scrutiny::Exact && !storage.isLocal && !launch.isInOrder &&
               search[storage.firstObject].mayRaceBetweenGroups) {
      storage.races.reserve(storage.cellCount());
    }
  }
}

}  // namespace clscope::runtime
