#include "runtime/checks/checked_launch.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/checks/races/choose_scrutiny.h"

namespace clscope::runtime {
namespace {

using compiler::MemoryObject;
using compiler::ObjectKind;
using compiler::Site;

class SwitchBoard {
 public:
  SwitchBoard(CheckedLaunch& state, abi::LaunchHeader& launchBlock)
      : state_(state),
        plan_(state.plan),
        objects_(state.objects),
        launchBlock_(launchBlock),
        checks_(settings().checks) {}

  void run(const RaceSearch& search) {
    std::vector<bool> wantsFootprint(objects_.storages().size());
    state_.isShadowed.resize(plan_.objects.size());
    for (ObjectId id = 0; id < plan_.objects.size(); ++id) {
      const LaunchObject& object = objects_[id];
      if (!object.region) continue;
      const Storage& storage = *object.storage;
      state_.isShadowed[id] = !storage.allocation->written().isWritten(object.storageOffset, object.size);
      // If the bytes that a launch writes are known, and it reads none, it can leave their shadow alone.
      if (state_.launch.wantsFootprint || (state_.isShadowed[id] && !storage.isRead)) {
        wantsFootprint[storage.index] = true;
      }
    }
    state_.givesProvedFootprint = state_.launch.wantsProvedFootprint && search.proof.givesFootprints;
    std::tie(state_.proof, state_.proofOutcome) = prove(plan_, objects_, state_.range, launchBlock_, wantsFootprint,
                                                        {state_.givesProvedFootprint, search.proof.skips});
    setBounds();
    setLogs(checks_.has(FindingKind::DataRace) ? search : RaceSearch{.others = {}});
    setShadows();
    setAsyncCopies();
  }

  void ruleOutRaces() const { setLogs({.others = {}}); }

 private:
  template <typename T>
  void set(uint32_t field, T value) const {
    if (field != 0) std::memcpy(reinterpret_cast<std::byte*>(&launchBlock_) + field, &value, sizeof value);
  }

  void setBounds() const {
    bool mayAllow = objects_.roams() || !checks_.has(FindingKind::OutOfBounds) ||
                    !checks_.has(FindingKind::MisalignedAccess) || !checks_.has(FindingKind::AccessViolation);
    for (const LaunchObject& object : objects_.planned()) {
      set(object.plan->startField, object.start);
      set(object.plan->readLimitField, object.readLimit);
      set(object.plan->writeLimitField, object.writeLimit);
      mayAllow |= !object.mapped.empty() || object.start % object.plan->alignment != 0;
    }
    set(plan_.askSwitch, mayAllow);
    for (SiteId id = 0; id < plan_.sites.size(); ++id) {
      if (const uint32_t field = plan_.sites[id].checkSwitch) set(field, !isProvedSafe(id));
    }
  }

  bool isProvedSafe(SiteId id) const {
    const Site& site = plan_.sites[id];
    return state_.proof->isSafe[id] &&
           std::ranges::all_of(site.objects, [&](ObjectId object) { return objects_[object].isUnrestricted(site); });
  }

  void setLogs(const RaceSearch& search) const {
    chooseScrutiny(state_, search);
    for (Storage& storage : objects_.storages()) {
      if (state_.launch.wantsFootprint && storage.allocation && !state_.proof->footprints[storage.index]) {
        storage.recordFootprint();
      }
    }
    for (const LaunchObject& object : objects_.planned()) {
      const Storage* storage = object.storage;
      // Only kElsewhere and null buffers have a switch but no storage.
      set(object.plan->logSwitch, storage == nullptr ? objects_.roams() : storage->isLogged());
      set(object.plan->updateLogSwitch,
          storage != nullptr && storage->isLogged() && !(storage->isScreened() && storage->skipsReadsOfUpdates));
    }
    set(plan_.syncSwitch, state_.screensRaces || state_.detectsRaces);
  }

  /// Whether the object may hold unwritten bytes that the kernel reads, before anything is stored to it.
  bool startsUnwritten(ObjectId id) const {
    const LaunchObject& object = objects_[id];
    if (object.plan->kind == ObjectKind::Unset) return true;
    if (!object.plan->canBeUnwritten() || object.plan->hasRegion()) return state_.isShadowed[id];
    const bool mayRace =
        object.storage != nullptr && object.storage->isWritten && !state_.proof->isRaceFree[object.storage->index];
    return object.plan->isRead && (!state_.proof->readsOnlyWritten[id] || mayRace);
  }

  void setShadows() const {
    std::vector<bool>& isShadowed = state_.isShadowed;
    const bool findsUnwritten = checks_.has(FindingKind::UninitializedValue);
    for (ObjectId id = 0; id < isShadowed.size(); ++id) {
      const bool isShown = state_.kernel.options.debuggable && plan_.objects[id].isLocal();
      isShadowed[id] = findsUnwritten && (isShown || startsUnwritten(id));
    }
    const auto receivesUnwritten = [&](const MemoryObject& object) {
      // Only a copy can carry unwritten bits to global memory: storing them is reported.
      return object.canBeUnwritten() && std::ranges::any_of(object.isGlobal() ? object.copiedFrom : object.storedFrom,
                                                            [&](ObjectId source) { return isShadowed[source]; });
    };
    for (bool changed = true; std::exchange(changed, false);) {
      for (ObjectId id = 0; id < isShadowed.size(); ++id) {
        if (!isShadowed[id] && receivesUnwritten(plan_.objects[id])) isShadowed[id] = changed = true;
      }
    }
    for (ObjectId id = 0; id < isShadowed.size(); ++id) {
      const MemoryObject& object = plan_.objects[id];
      if (isShadowed[id] && object.hasRegion()) isShadowed[id] = lendShadow(objects_[id], receivesUnwritten(object));
      state_.shadowsLocalMemory |= isShadowed[id] && object.isLocal();
      set<bool>(object.shadowSwitch, isShadowed[id]);
    }
  }

  /// The hook does for an async copy what the code itself does for any other access.
  void setAsyncCopies() const {
    const auto needsHook = [&](SiteId id) {
      const Site& site = plan_.sites[id];
      return !isProvedSafe(id) || std::ranges::any_of(site.objects, [&](ObjectId object) {
        const Storage* storage = objects_[object].storage;
        return state_.isShadowed[object] || (storage != nullptr && storage->isLogged());
      });
    };
    for (SiteId id = 0; id < plan_.sites.size(); ++id) {
      if (plan_.sites[id].kind == compiler::SiteKind::AsyncRead) {
        set(plan_.sites[id].checkSwitch, needsHook(id) || needsHook(id + 1));
      }
    }
  }

  bool lendShadow(const LaunchObject& object, bool receivesUnwritten) const {
    if (!object.region || !(object.plan->isRead || object.plan->isWritten)) return false;
    Storage& storage = *object.storage;
    WrittenBytes& written = storage.allocation->written();
    if (!storage.isRead && !receivesUnwritten && state_.proof->footprints[storage.index]) return false;
    // The code does not know which pixels a sampler blends.
    if (object.plan->isSampled && !written.isUntouched()) return false;
    if (!storage.writtenShadow) storage.writtenShadow = written.lendShadow();
    if (!storage.writtenShadow) return false;
    set(object.plan->shadowField,
        reinterpret_cast<uintptr_t>(storage.writtenShadow.get()) + object.storageOffset + object.start);
    return true;
  }

  CheckedLaunch& state_;
  const compiler::CheckPlan& plan_;
  LaunchObjects& objects_;
  abi::LaunchHeader& launchBlock_;
  const CheckSet checks_;
};

}  // namespace

CheckedLaunch::CheckedLaunch(const Launch& launch, const NDRange& range, const compiler::PreparedKernel& kernel,
                             abi::LaunchHeader& launchBlock, const RaceSearch& search)
    : launch(launch), range(range), kernel(kernel), plan(*kernel.checks), objects(launch, kernel, launchBlock) {
  SwitchBoard(*this, launchBlock).run(search);
}

void CheckedLaunch::ruleOutRaces(abi::LaunchHeader& launchBlock) { SwitchBoard(*this, launchBlock).ruleOutRaces(); }

}  // namespace clscope::runtime
