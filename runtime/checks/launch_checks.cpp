#include "runtime/checks/launch_checks.h"

#include <algorithm>
#include <utility>

#include "runtime/checks/consequences.h"
#include "runtime/checks/describe.h"
#include "runtime/checks/group_items.h"
#include "runtime/checks/group_monitor.h"
#include "runtime/launch/kernel_code.h"
#include "runtime/launch/launch_copy.h"
#include "runtime/launch/worker_pool.h"
#include "support/terminal.h"

namespace clscope::runtime {
namespace {

void addRacesBetweenGroups(const CheckedLaunch& launch, const Storage& storage, std::vector<Problem>& problems) {
  const NDRange& range = launch.range;
  const Size3 groups = range.groupCount();
  std::map<decltype(Problem().key()), std::pair<Problem, std::vector<uint64_t>>> races;
  storage.races.findRaces([&](uint64_t item) { return linearIndex(workItemOf(range, item).group, groups); },
                          [&](uint64_t cell, Party a, Party b) {
                            const Problem race = raceBetween(a, b, storage, cell, launch.plan, launch.objects);
                            auto& [first, items] = races.try_emplace(race.key(), race, 0).first->second;
                            first.absorb(race);
                            if (items.empty() || items.back() != race.at.item) items.push_back(race.at.item);
                          });
  for (auto& [key, race] : races) {
    auto& [first, items] = race;
    std::ranges::sort(items);
    first.count = std::ranges::unique(items).begin() - items.begin();
    // Its work-items may be the same as those that race within their groups.
    const auto inGroups = std::ranges::find(problems, key, &Problem::key);
    if (inGroups == problems.end()) {
      problems.push_back(first);
    } else {
      const uint64_t count = std::max(inGroups->count, first.count);
      inGroups->absorb(first);
      inGroups->count = count;
      inGroups->alsoSpansGroups = true;
    }
  }
}

/// One problem for each key, in the order of the kernel's text.
std::vector<Problem> merged(std::vector<Problem> problems) {
  std::ranges::sort(problems, {}, &Problem::key);
  std::vector<Problem> distinct;
  for (const Problem& problem : problems) {
    if (!distinct.empty() && distinct.back().key() == problem.key()) {
      distinct.back().absorb(problem);
    } else {
      distinct.push_back(problem);
    }
  }
  return distinct;
}

void noteRaces(const CheckedLaunch& launch, const std::vector<Problem>& problems) {
  for (const Problem& problem : problems) {
    if (!problem.isRace()) continue;
    Storage& storage = *launch.objects[problem.object].storage;
    storage.knownRace = KnownRace::Found;
    if (problem.fault == Fault::Race && !storage.hadUnsuppressedRace)
      storage.hadUnsuppressedRace = !isSuppressed(describe(launch, problem));
  }
}

std::set<SiteId> sitesOfUnsuppressedRaces(const CheckedLaunch& launch, const std::vector<Problem>& problems) {
  std::set<SiteId> sites;
  for (const Problem& problem : problems) {
    if (problem.isRace() && !isSuppressed(describe(launch, problem)))
      sites.insert({problem.at.site, problem.other.value_or(problem.at).site});
  }
  return sites;
}

std::vector<Problem> problemsOf(const CheckedLaunch& launch, std::span<WorkerChecks* const> workers) {
  std::vector<Problem> problems;
  for (const WorkerChecks* worker : workers) worker->monitor().problems().appendTo(problems);
  if (std::ranges::any_of(workers, [](const WorkerChecks* worker) { return worker->monitor().ranOutOfMemory(); })) {
    printWarning("the checks ran out of memory in kernel '" + launch.kernel.info->name +
                 "', and may have missed faults");
  }
  problems = merged(std::move(problems));
  for (const Storage& storage : launch.objects.storages()) {
    if (storage.scrutiny == Scrutiny::Exact) addRacesBetweenGroups(launch, storage, problems);
  }
  std::ranges::sort(problems, {}, &Problem::key);
  return problems;
}

/// Both lists are sorted. Of problems with one key, the winner's is kept.
void unite(std::vector<Problem>& problems, const std::vector<Problem>& winners) {
  std::erase_if(problems, [&](const Problem& problem) {
    return std::ranges::binary_search(winners, problem.key(), {}, &Problem::key);
  });
  problems.insert(problems.end(), winners.begin(), winners.end());
  std::ranges::sort(problems, {}, &Problem::key);
}

void markWritten(const LaunchObject& object) {
  if (object.region) object.region->allocation->written().markWritten(object.storageOffset, object.size);
}

/// What a failed launch should have written is not held against later ones.
void updateWrittenBytes(CheckedLaunch& launch, const std::set<ObjectId>& shortChanged, bool isIncomplete) {
  for (Storage& storage : launch.objects.storages()) {
    if (!storage.allocation || !storage.isWritten) {
      storage.writtenShadow.reset();
      continue;
    }
    WrittenBytes& written = storage.allocation->written();
    if (std::exchange(storage.writtenShadow, nullptr)) {
      written.shadowChanged(std::ranges::any_of(launch.objects.planned(), [&](const LaunchObject& object) {
        return object.storage == &storage && !object.plan->copiedFrom.empty();
      }));
    } else if (storage.index < launch.proof->footprints.size()) {
      for (const Span& span : launch.proof->footprints[storage.index].value_or(Footprint{}).written) {
        written.markWritten(span.begin, span.end - span.begin);
      }
    }
  }
  const bool isTracked = settings().checks.has(FindingKind::UninitializedValue);
  for (const LaunchObject& object : launch.objects.planned()) {
    if ((isIncomplete || !isTracked) && object.storage != nullptr && object.storage->isWritten) markWritten(object);
  }
  for (const ObjectId id : shortChanged) markWritten(launch.objects[id]);
}

std::vector<TouchedRange> footprintOf(const CheckedLaunch& launch) {
  std::vector<TouchedRange> ranges;
  for (const Storage& storage : launch.objects.storages()) {
    if (!storage.allocation) continue;
    const auto add = [&](const std::vector<Span>& spans, unsigned shift, bool written) {
      for (const Span& span : spans) {
        ranges.push_back({storage.allocation, static_cast<size_t>(span.begin << shift),
                          static_cast<size_t>((span.end - span.begin) << shift), written});
      }
    };
    if (!storage.cellsRead.empty()) {
      add(storage.cellsRead.spans(), storage.cellShift, false);
      add(storage.cellsWritten.spans(), storage.cellShift, true);
    } else if (storage.index >= launch.proof->footprints.size()) {
      // The kernel came upon it through an address, so the proof knows nothing of it.
      continue;
    } else if (const std::optional<Footprint>& proved = launch.proof->footprints[storage.index]) {
      add(proved->read, 0, false);
      add(proved->written, 0, true);
    }
  }
  return ranges;
}

/// One line may have many sites: its function is inlined more than once, or it races with several others.
std::vector<Finding> findingsFor(const CheckedLaunch& launch, std::span<const Problem> problems) {
  std::vector<Finding> findings;
  std::map<std::tuple<FindingKind, std::string, unsigned, const Storage*>, size_t> lines;
  for (const Problem& problem : problems) {
    if (problem.fault == Fault::Hang) continue;
    Finding finding = describe(launch, problem);
    const Storage* raced = finding.kind == FindingKind::DataRace ? launch.objects[problem.object].storage : nullptr;
    if (isSuppressed(finding)) continue;
    const auto [line, isNew] =
        lines.try_emplace({finding.kind, finding.location.file, finding.location.line, raced}, findings.size());
    if (isNew) {
      findings.push_back(std::move(finding));
    } else if (raced != nullptr) {
      findings[line->second].count = std::max(findings[line->second].count, finding.count);
    }
  }
  return findings;
}

}  // namespace

WorkerChecks::WorkerChecks(LaunchChecks& launch, abi::GroupHeader& groupBlock, std::span<std::byte> localMemory)
    : monitor_(std::make_unique<GroupMonitor>(*launch.state_, groupBlock, localMemory)) {}

WorkerChecks::~WorkerChecks() = default;

void WorkerChecks::beginGroup() { monitor_->beginGroup(); }

void WorkerChecks::endGroup(abi::GroupEnd end, std::span<const uint32_t> stops) { monitor_->endGroup(end, stops); }

size_t WorkerChecks::problemCount() const { return monitor_->problems().size(); }

Finding WorkerChecks::describeProblem(size_t index) const {
  return describe(monitor_->launch(), monitor_->problems()[index]);
}

std::span<uint8_t> WorkerChecks::writtenLocalMemory() const { return monitor_->writtenLocalMemory(); }

uint64_t WorkerChecks::accessCount() const { return monitor_->accessCount(); }

LaunchChecks::LaunchChecks(const Launch& launch, const NDRange& range, const compiler::PreparedKernel& kernel,
                           abi::LaunchHeader& launchBlock, const RaceSearch& search)
    : state_(std::make_unique<CheckedLaunch>(launch, range, kernel, launchBlock, search)) {}

LaunchChecks::~LaunchChecks() = default;

bool LaunchChecks::needsOrder() const { return state_->isInOrder; }

uint64_t LaunchChecks::bytesSavedOnTouch() const {
  uint64_t bytes = 0;
  for (const Backup& backup : state_->backups) bytes += backup.bytesSavedOnTouch();
  return bytes;
}

ProofOutcome LaunchChecks::proofOutcome() const { return state_->proofOutcome; }

bool LaunchChecks::detectsRacesExactly() const { return state_->detectsRaces; }

bool LaunchChecks::watchesRaces() const { return state_->screensRaces || state_->detectsRaces; }

void LaunchChecks::ruleOutRaces(abi::LaunchHeader& launchBlock) { state_->ruleOutRaces(launchBlock); }

Launch LaunchChecks::copyForSecondRun(bool isLast) {
  return copyOfLaunch(state_->launch, state_->backups, isLast && !state_->plan.atomicsSteer);
}

std::optional<RaceSearch> LaunchChecks::doubts(std::span<WorkerChecks* const> workers) const {
  if (!state_->mayRunAgain()) return std::nullopt;
  constexpr uint64_t kAccessesWorthSharing = 1 << 16;
  const bool isLarge = !workers.empty() && workers.front()->accessCount() > kAccessesWorthSharing;
  parallelFor(workers.size(), isLarge ? 1 : workers.size(), [&](unsigned /*thread*/, uint64_t begin, uint64_t end) {
    for (const WorkerChecks* worker : workers.subspan(begin, end - begin)) {
      if (RaceScreen* screen = worker->monitor().screen()) screen->flush();
    }
  });
  RaceSearch search{.isSecondRun = true, .others = {}};
  for (const Storage& storage : state_->objects.storages()) {
    if (!storage.isScreened()) continue;
    const Doubt doubt = storage.summary->doubt();
    search.orderFor(storage.firstObject) = {doubt.needed, storage.knownRace, doubt.spansGroups};
  }
  // Whether a problem only follows from a race depends on whether an excused site raced this time.
  std::vector<Problem> problems;
  for (const WorkerChecks* worker : workers) worker->monitor().problems().appendTo(problems);
  for (const Storage* storage : excusedCauses(*state_, problems, search))
    search.orderFor(storage->firstObject) = {Scrutiny::Exact};
  const auto isDoubted = [](RaceSearch::Order order) { return order.scrutiny != Scrutiny::None; };
  return std::ranges::any_of(search.byObject, isDoubted) ? std::optional(search) : std::nullopt;
}

void LaunchChecks::noteKnownRaces(RaceSearch& next) const {
  for (const Storage& storage : state_->objects.storages())
    next.orderFor(storage.firstObject).known = storage.knownRace;
  next.racingSites.insert(racingSites_.begin(), racingSites_.end());
}

void LaunchChecks::adopt(const LaunchChecks& again, std::span<WorkerChecks* const> itsWorkers) {
  std::vector<Problem> problems = problemsOf(*again.state_, itsWorkers);
  if (!again.needsOrder()) std::erase_if(problems, [](const Problem& problem) { return !problem.isRace(); });
  // A run in order may give all the work to one work-item, and so lose the race that it was to name.
  std::erase_if(adopted_, [&](const Problem& earlier) {
    return again.needsOrder() && std::ranges::any_of(problems, [&](const Problem& problem) {
             return problem.isRace() && problem.object == earlier.object;
           });
  });
  unite(adopted_, problems);
  hasRunInOrder_ |= again.needsOrder();
}

std::optional<RaceSearch> LaunchChecks::searchInFirstGroups(RaceSearch search,
                                                            std::span<WorkerChecks* const> workers) const {
  constexpr uint64_t kAccessesSearched = 1 << 20;
  // Below these, counting every work-item of a race is worth its time.
  constexpr uint64_t kManyAccesses = 4 * kAccessesSearched;
  constexpr uint64_t kManyPerItem = 16;
  uint64_t accesses = 0;
  for (const WorkerChecks* worker : workers) accesses += worker->accessCount();
  const bool isLong = accesses > std::max(kManyAccesses, kManyPerItem * volume(state_->range.global));
  const bool dependsOnOrder = state_->plan.synchronises || state_->plan.atomicsSteer;
  if (!isLong || dependsOnOrder || !search.hasExactOrder()) return std::nullopt;
  const uint64_t groups = volume(state_->range.groupCount());
  search.mostGroups = std::max<uint64_t>(groups / (accesses / kAccessesSearched), 2);
  return search.mostGroups < groups ? std::optional(search) : std::nullopt;
}

void LaunchChecks::screenForOtherRaces(RaceSearch& search) {
  search.racingSites = sitesOfUnsuppressedRaces(*state_, adopted_);
  for (Problem& race : adopted_) {
    race.isCountedInPart = true;
    search.orderFor(state_->objects[race.object].storage->firstObject) = {Scrutiny::Screen, KnownRace::Found};
  }
}

std::optional<RaceSearch> LaunchChecks::searchInOrder() {
  if (!state_->plan.atomicsSteer || adopted_.empty() || std::exchange(hasRunInOrder_, true)) return std::nullopt;
  RaceSearch search{.isSecondRun = true, .isInOrder = true, .others = {}};
  for (const Problem& race : adopted_)
    search.orderFor(state_->objects[race.object].storage->firstObject) = {Scrutiny::Exact};
  return search;
}

std::vector<Finding> LaunchChecks::finish(std::span<WorkerChecks* const> workers, LaunchResult& result) {
  CheckedLaunch& launch = *state_;
  std::set<ObjectId> shortChanged;
  bool isIncomplete = result.abandoned;
  for (const WorkerChecks* worker : workers) {
    const GroupMonitor& monitor = worker->monitor();
    shortChanged.insert(monitor.shortChanged().begin(), monitor.shortChanged().end());
    isIncomplete |= monitor.hasAbandonedGroup();
  }
  std::vector<Problem> problems = problemsOf(launch, workers);
  // A second run in order names the same work-items every time, but what only it met did not happen to the program.
  std::erase_if(adopted_, [&](const Problem& problem) {
    return !problem.isRace() && !std::ranges::binary_search(problems, problem.key(), {}, &Problem::key);
  });
  unite(problems, adopted_);
  noteRaces(launch, problems);
  removeConsequences(launch, shortChanged, problems);
  racingSites_ = sitesOfUnsuppressedRaces(launch, problems);

  for (const Problem& problem : problems) {
    // An atomic leaves an unwritten counter unwritten.
    const bool isCounter = problem.origin && launch.plan.sites[problem.origin->site].kind == compiler::SiteKind::Update;
    // Of two writes that meet, one was meant for another place.
    const bool wentAmiss = problem.isRace() && launch.plan.sites[problem.at.site].writes() &&
                           launch.objects[problem.object].storage->hadUnsuppressedRace;
    if (isCounter || wentAmiss) shortChanged.insert(problem.object);
  }
  updateWrittenBytes(launch, shortChanged, isIncomplete);
  if (launch.launch.wantsFootprint || (launch.givesProvedFootprint && !isIncomplete))
    result.footprint = footprintOf(launch);

  std::vector<Finding> findings = findingsFor(launch, problems);
  if (!result.abandoned) return findings;
  std::erase_if(problems, [](const Problem& problem) { return problem.fault != Fault::Hang; });
  findings.push_back(describeHang(launch, problems));
  return findings;
}

}  // namespace clscope::runtime
