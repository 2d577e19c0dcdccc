#include "runtime/checks/races/choose_scrutiny.h"

#include <algorithm>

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

/// The screen's doubts take a second run on a copy of the memory, which the kernel must not be able to tell from the
/// original.
bool canRunAgain(const CheckedLaunch& launch, uint64_t mostCopiedBytes) {
  const auto isTied = [&](const LaunchObject& object) {
    const bool isSvm = object.region && object.region->kind == Region::Kind::Svm;
    return object.storage != nullptr && object.storage->isWritten &&
           (object.plan->kind == compiler::ObjectKind::ProgramVariable || !object.mapped.empty() || object.freedAt ||
            (isSvm && launch.plan.looksAtAddresses));
  };
  if (launch.objects.roams() || std::ranges::any_of(launch.objects.planned(), isTied)) return false;
  uint64_t bytes = 0;
  for (const WrittenRange& range : writtenRangesOf(launch.objects)) bytes += range.isRead ? range.end - range.begin : 0;
  return bytes <= mostCopiedBytes;
}

void noteKindsOfAccess(const CheckedLaunch& launch) {
  forEachStorage(launch, [&](SiteId id, const Site& site, Storage& storage) {
    if (launch.excusedSites.contains(id)) return;
    const bool isAtomic = site.scope != Scope::None;
    (isAtomic ? storage.hasAtomics : site.writes() ? storage.hasPlainWrites : storage.hasPlainReads) = true;
    // The screen knows neither events nor scopes.
    const bool isNarrow = isAtomic && site.scope < (storage.isLocal ? Scope::WorkGroup : Scope::Device);
    if (storage.isScreened() && (site.isAsync() || isNarrow)) storage.scrutiny = Scrutiny::Exact;
    const bool isPlainOutput = site.kind == compiler::SiteKind::Write && !isAtomic && !storage.isLocal;
    if (storage.scrutiny == Scrutiny::ScreenOnce && !isPlainOutput) storage.scrutiny = Scrutiny::Screen;
  });
}

}  // namespace

void chooseScrutiny(CheckedLaunch& launch, const RaceSearch& search) {
  std::list<Storage>& storages = launch.objects.storages();
  for (Storage& storage : storages) {
    const bool isOpen = storage.isWritten && !launch.proof->isRaceFree[storage.index];
    storage.scrutiny = isOpen ? search[storage.firstObject].scrutiny : Scrutiny::None;
  }
  if (std::ranges::any_of(storages, &Storage::isScreened)) {
    const bool mayScreen = canRunAgain(launch, search.mostCopiedBytes);
    for (Storage& storage : storages) {
      if (storage.isScreened() && mayScreen) excuseSilentRaces(launch, storage, search[storage.firstObject].known);
    }
    noteKindsOfAccess(launch);
    for (Storage& storage : storages) {
      const bool mayRace =
          storage.hasPlainWrites || (storage.hasAtomics && storage.hasPlainReads) || launch.objects.roams();
      if (storage.isScreened() && !mayRace) storage.scrutiny = Scrutiny::None;
      if (storage.isScreened() && !mayScreen) storage.scrutiny = Scrutiny::Exact;
    }
  }

  const bool writesElsewhere = launch.objects.roams() && launch.plan.objects[compiler::kElsewhere].isWritten;
  launch.detectsRaces = std::ranges::count(storages, Scrutiny::Exact, &Storage::scrutiny) != 0 ||
                        (writesElsewhere && search.others.scrutiny != Scrutiny::None);
  launch.isInOrder = launch.detectsRaces && (launch.plan.synchronises || launch.kernel.options.debuggable);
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

std::vector<WrittenRange> writtenRangesOf(const LaunchObjects& objects) {
  std::vector<WrittenRange> ranges;
  for (const Storage& storage : objects.storages()) {
    if (!storage.allocation || !storage.isWritten) continue;
    WrittenRange& range = ranges.emplace_back(storage.allocation, SIZE_MAX, 0, storage.isRead);
    for (const LaunchObject& object : objects.planned()) {
      if (object.storage != &storage) continue;
      range.begin = std::min<size_t>(range.begin, object.storageOffset);
      range.end = std::max<size_t>(range.end, object.storageOffset + object.size);
    }
  }
  return ranges;
}

}  // namespace clscope::runtime
