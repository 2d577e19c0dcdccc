#include "runtime/checks/races/backup_plan.h"

#include <algorithm>

namespace clscope::runtime {
namespace {

using Saved = WrittenRange::Saved;

/// In multiples of RaceSearch::cheapBytes: past these, the exact search costs less than the copy or the screen's
/// tables.
constexpr uint64_t kMostCopied = 32;
constexpr uint64_t kMostSavedOnTouch = 1024;

bool canRunAgain(const CheckedLaunch& launch) {
  const auto isTied = [&](const LaunchObject& object) {
    const bool isSvm = object.region && object.region->kind == Region::Kind::Svm;
    return object.storage != nullptr && object.storage->isWritten &&
           (object.plan->kind == compiler::ObjectKind::ProgramVariable || !object.mapped.empty() || object.freedAt ||
            (isSvm && launch.plan.looksAtAddresses));
  };
  return !launch.objects.roams() && std::ranges::none_of(launch.objects.planned(), isTied);
}

bool screenSeesWritesFirst(const CheckedLaunch& launch, const Storage& storage) {
  const auto isHere = [&](ObjectId id) { return launch.objects[id].storage == &storage; };
  return storage.isScreened() && std::ranges::none_of(launch.plan.sites, [&](const compiler::Site& site) {
           return site.mayWriteBeforeLog && std::ranges::any_of(site.objects, isHere);
         });
}

}  // namespace

std::optional<BackupPlan> planBackups(CheckedLaunch& launch, const RaceSearch& search) {
  if (!canRunAgain(launch)) return std::nullopt;
  // A second run in order also tells anew where the other faults are.
  const bool needsAll = launch.plan.synchronises || launch.plan.atomicsSteer || launch.objects.hasWrittenAliases();
  BackupPlan plan;
  for (Storage& storage : launch.objects.storages()) {
    if (!storage.allocation || !storage.isWritten) continue;
    WrittenRange& range =
        plan.emplace_back(&storage, WrittenRange{storage.allocation, SIZE_MAX, 0, Saved::Never}).second;
    bool decidesRaces = needsAll;
    bool hasUnwritten = false;
    for (const LaunchObject& object : launch.objects.planned()) {
      if (object.storage != &storage) continue;
      range.begin = std::min<size_t>(range.begin, object.storageOffset);
      range.end = std::max<size_t>(range.end, object.storageOffset + object.size);
      decidesRaces |= object.plan->decidesRaces;
      hasUnwritten |= !storage.allocation->written().isWritten(object.storageOffset, object.size);
    }
    if (!storage.isRead || !(decidesRaces || hasUnwritten)) continue;

    const uint64_t excess = (range.end - range.begin) / search.cheapBytes;
    const bool mayBeExcused = search[storage.firstObject].known == KnownRace::Found;
    const bool isLazy =
        excess > 0 && !search.expectsDoubts && !hasUnwritten && !mayBeExcused && screenSeesWritesFirst(launch, storage);
    if (excess > (isLazy ? kMostSavedOnTouch : kMostCopied)) return std::nullopt;
    range.saved = isLazy ? Saved::OnFirstTouch : Saved::BeforeLaunch;
  }
  return plan;
}

void startBackups(CheckedLaunch& launch, const BackupPlan& plan) {
  for (auto [storage, range] : plan) {
    if (range.saved == Saved::OnFirstTouch && !storage->isScreened()) range.saved = Saved::BeforeLaunch;
    Backup& backup = launch.backups.emplace_back(range);
    if (range.saved == Saved::OnFirstTouch) storage->lazyBackup = &backup;
  }
}

}  // namespace clscope::runtime
