#include "runtime/checks/proof/proof.h"

#include <algorithm>
#include <map>
#include <utility>

#include "runtime/checks/proof/pattern_runner.h"
#include "runtime/launch/stopwatch.h"
#include "support/fork_safe_mutex.h"

namespace clscope::runtime {
namespace {

/// A step of the runner takes a few nanoseconds. Budgets are in steps.
constexpr int64_t kBudgetPerGroup = 1 << 20;
constexpr int64_t kMaxBudget = 1 << 27;
/// Cutting the groups into boxes may cost this many runs of one box, and this much more for each work-item.
constexpr int64_t kCheapBoxCount = 32;
constexpr int64_t kThoroughBudgetPerItem = 128;
/// A launch that recurs this often with its races unproved pays for a thorough proof.
constexpr unsigned kLaunchesBeforeThorough = 32;
/// One whose proof was skipped gets it when it has recurred this often.
constexpr unsigned kLaunchesWithoutProof = 4;
/// Of a bitmap. Beyond it, watching the launch costs no more than the proof.
constexpr double kMostSweptWords = 2e8;
constexpr size_t kMaxRemembered = 1024;
constexpr size_t kMaxRememberedSpans = 4096;

std::array<GroupBox, 2> halves(const GroupBox& box, BoxCut cut) {
  std::array<GroupBox, 2> parts{box, box};
  parts[0].count[cut.dimension] = cut.position;
  parts[1].first[cut.dimension] += cut.position;
  parts[1].count[cut.dimension] -= cut.position;
  return parts;
}

/// All groups, in boxes whose groups have one size.
std::vector<GroupBox> boxesOf(const NDRange& range) {
  std::vector<GroupBox> boxes{{{0, 0, 0}, range.groupCount()}};
  for (unsigned d = 0; d < 3; ++d) {
    if (range.global[d] % range.local[d] == 0 || range.global[d] < range.local[d]) continue;
    for (const GroupBox& box : std::exchange(boxes, {})) {
      for (const GroupBox& part : halves(box, {d, box.count[d] - 1})) boxes.push_back(part);
    }
  }
  return boxes;
}

Proof proofOfNothing(const compiler::CheckPlan& plan, const LaunchObjects& objects) {
  const size_t storages = objects.storages().size();
  return {std::vector<bool>(plan.sites.size()), std::vector<bool>(plan.objects.size()), std::vector<bool>(storages),
          std::vector<std::optional<Footprint>>(storages)};
}

class Prover {
 public:
  Prover(const compiler::CheckPlan& plan, const LaunchObjects& objects, const NDRange& range,
         const abi::LaunchHeader& launchBlock, const std::vector<bool>& wantsFootprint)
      : plan_(plan), objects_(objects), range_(range), launchBlock_(launchBlock), wantsFootprint_(wantsFootprint) {}

  /// First takes all groups together, and cuts them up only if that leaves a doubt which cutting may remove.
  Proof run(bool isThorough, bool wantsCheapFootprints) {
    Proof proof = proofOfNothing(plan_, objects_);
    if (plan_.pattern.blocks.empty()) return proof;

    const auto groups = static_cast<int64_t>(std::min<uint64_t>(volume(range_.groupCount()), kMaxBudget));
    const int64_t budget = std::min(kBudgetPerGroup * (groups + 1), kMaxBudget);
    const auto items = static_cast<int64_t>(std::min<uint64_t>(volume(range_.global), kMaxBudget));
    const auto attemptWithCuts = [&] {
      const int64_t spent = attempt(proof, budget, /*mayCut=*/false);
      if (!wantedCut_ || isComplete_) return;
      const int64_t cheap = std::min(spent * kCheapBoxCount, std::max(spent * groups / 8, kBudgetPerGroup)) + items / 4;
      attempt(proof, std::min(cheap + (isThorough ? items * kThoroughBudgetPerItem : 0), 4 * kMaxBudget),
              /*mayCut=*/true);
    };
    attemptWithCuts();
    // The iterations of a leap are not known to belong to one work-item.
    if (doubtsRaces_ && stepsLeapt_ > 0 && stepsLeapt_ < static_cast<double>(budget)) {
      mayLeap_ = false;
      attemptWithCuts();
    }
    mayImprove_ = wantedCut_ && doubtsRaces_;
    if (wantsCheapFootprints) addCheapFootprints(proof, items);
    return proof;
  }

  /// Whether a thorough proof might free more memory from the race detector.
  bool mayImprove() const { return mayImprove_; }

 private:
  /// They serve if the program makes a second queue while the launch may, for all it knows, still be running.
  void addCheapFootprints(Proof& proof, int64_t items) {
    constexpr int64_t kLeastBudget = 1 << 15;
    const auto lacksOne = [&](const Storage& storage) { return storage.allocation && !wantsFootprint_[storage.index]; };
    if (std::ranges::none_of(objects_.storages(), lacksOne)) return;
    for (const Storage& storage : objects_.storages()) wantsFootprint_[storage.index] = storage.allocation != nullptr;
    mayLeap_ = true;
    const int64_t budget = kLeastBudget + items / 32;
    mostSweptWords_ = static_cast<double>(budget);
    attempt(proof, budget, /*mayCut=*/false);
  }

  /// Adds what it can prove, and gives the steps that it spent.
  int64_t attempt(Proof& proof, int64_t budget, bool mayCut) {
    wantedCut_ = false;
    Doubts doubts(plan_, objects_);
    PatternRunner runner(plan_.pattern, launchBlock_, range_, budget, mayLeap_);
    std::vector<BoxStream> streams;
    for (std::vector<GroupBox> pending = boxesOf(range_); !pending.empty();) {
      const GroupBox box = pending.back();
      pending.pop_back();
      AffineArithmetic arithmetic(box);
      BoxEvidence evidence(plan_, objects_, wantsFootprint_, arithmetic, doubts);
      const bool isDone = runner.run(box, arithmetic, evidence, mayCut);
      const std::optional<BoxCut>& cut = arithmetic.suggestedCut();
      if (mayCut && runner.budget() < 0) {
        wantedCut_ = true;
        return budget;
      }
      if (!isDone && cut) {
        const std::array<GroupBox, 2> parts = halves(box, *cut);
        pending.insert(pending.end(), parts.rbegin(), parts.rend());
        continue;
      }
      wantedCut_ |= cut.has_value();
      for (Stream& stream : evidence.takeStreams()) streams.push_back({box, std::move(stream)});
    }
    if (!mayCut) stepsLeapt_ = runner.stepsLeapt();
    conclude(proof, doubts, streams);
    return budget - runner.budget();
  }

  void conclude(Proof& proof, const Doubts& doubts, const std::vector<BoxStream>& streams) {
    for (size_t site = 0; site < doubts.sites.size(); ++site) {
      proof.isSafe[site] = proof.isSafe[site] || !doubts.sites[site];
    }
    for (size_t id = 0; id < plan_.objects.size(); ++id) {
      proof.readsOnlyWritten[id] = proof.readsOnlyWritten[id] || !doubts.unwrittenReads[id];
    }
    isComplete_ = std::ranges::find(proof.readsOnlyWritten, false) == proof.readsOnlyWritten.end();
    for (size_t site = 0; site < plan_.sites.size(); ++site) {
      // No cut helps with an address that comes from memory.
      const compiler::Site& checked = plan_.sites[site];
      isComplete_ &= proof.isSafe[site] || checked.kind == compiler::SiteKind::Loop || !checked.inputs.empty();
    }
    doubtsRaces_ = false;
    for (const Storage& storage : objects_.storages()) {
      // An address from memory may lead to any buffer.
      if (!storage.allocation || !objects_.roams()) conclude(proof, doubts, streams, storage);
      doubtsRaces_ |= storage.isWritten && !proof.isRaceFree[storage.index];
      isComplete_ &= !wantsFootprint_[storage.index] || proof.footprints[storage.index];
    }
    isComplete_ &= !doubtsRaces_;
  }

  void conclude(Proof& proof, const Doubts& doubts, const std::vector<BoxStream>& streams,
                const Storage& storage) const {
    const size_t index = storage.index;
    const bool mayProveRaces = !doubts.races[index] && !proof.isRaceFree[index];
    const bool mayProveFootprint =
        wantsFootprint_[index] && !doubts.inexactFootprints[index] && !proof.footprints[index];
    if (!mayProveRaces && !mayProveFootprint) return;
    std::vector<const BoxStream*> own;
    for (const BoxStream& groups : streams) {
      if (groups.stream.storage == index && !storage.isLocal) own.push_back(&groups);
    }
    Overlap overlap = findOverlap(storage, own, mayProveFootprint, mostSweptWords_);
    if (mayProveRaces) proof.isRaceFree[index] = !overlap.mayConflict;
    const std::optional<Footprint>& footprint = overlap.footprint;
    if (mayProveFootprint && footprint && footprint->read.size() + footprint->written.size() <= kMaxRememberedSpans) {
      proof.footprints[index] = std::move(overlap.footprint);
    }
  }

  const compiler::CheckPlan& plan_;
  const LaunchObjects& objects_;
  const NDRange& range_;
  const abi::LaunchHeader& launchBlock_;
  std::vector<bool> wantsFootprint_;
  double mostSweptWords_ = kMostSweptWords;
  bool mayImprove_ = false;
  bool mayLeap_ = true;
  double stepsLeapt_ = 0;
  bool wantedCut_ = false;
  bool isComplete_ = false;
  bool doubtsRaces_ = false;
};

/// Everything that a proof depends on.
std::vector<uint64_t> keyOf(const compiler::CheckPlan& plan, const LaunchObjects& objects, const NDRange& range,
                            const abi::LaunchHeader& launchBlock, const std::vector<bool>& wantsFootprint) {
  std::vector<uint64_t> key;
  key.reserve(7 + plan.pattern.inputs.size() + 5 * plan.objects.size());
  key.push_back(plan.serial);
  key.insert(key.end(), range.global.begin(), range.global.end());
  key.insert(key.end(), range.local.begin(), range.local.end());
  for (const compiler::AccessPattern::Step& input : plan.pattern.inputs) {
    if (input.op == compiler::AccessPattern::Op::LaunchField) key.push_back(launchValue(launchBlock, input));
  }
  for (const LaunchObject& object : objects.planned()) {
    const Storage* storage = object.storage;
    if (storage == nullptr) {
      key.push_back(UINT64_MAX);
    } else {
      key.insert(key.end(), {2 * storage->index + (wantsFootprint[storage->index] ? 1U : 0U), object.size, object.start,
                             object.storageOffset, storage->cellShift});
    }
  }
  return key;
}

struct Remembered {
  std::shared_ptr<const Proof> proof;
  bool isSkipped;
  unsigned launchesUntilBetter;  ///< 0 for never.
};

struct Memory {
  ForkSafeMutex mutex;
  std::map<std::vector<uint64_t>, Remembered> proofs;
};

}  // namespace

std::pair<std::shared_ptr<const Proof>, ProofOutcome> prove(const compiler::CheckPlan& plan,
                                                            const LaunchObjects& objects, const NDRange& range,
                                                            const abi::LaunchHeader& launchBlock,
                                                            const std::vector<bool>& wantsFootprint, ProofOrder order) {
  static Memory& memory = *new Memory;
  std::vector<uint64_t> key = keyOf(plan, objects, range, launchBlock, wantsFootprint);
  bool isThorough = false;
  bool isSkipped = order.mayBeSkipped;
  {
    const std::scoped_lock lock(memory.mutex);
    if (const auto found = memory.proofs.find(key); found != memory.proofs.end()) {
      Remembered& known = found->second;
      const bool isDue = (known.launchesUntilBetter != 0 && --known.launchesUntilBetter == 0) ||
                         (known.isSkipped && !order.mayBeSkipped);
      if (!isDue) return {known.proof, {.isSkipped = known.isSkipped}};
      isThorough = !known.isSkipped;
      isSkipped = false;
    }
  }
  const Stopwatch stopwatch;
  Prover prover(plan, objects, range, launchBlock, wantsFootprint);
  auto proof = std::make_shared<const Proof>(isSkipped ? proofOfNothing(plan, objects)
                                                       : prover.run(isThorough, order.givesFootprints));
  const unsigned untilThorough = !isThorough && prover.mayImprove() ? kLaunchesBeforeThorough : 0;

  const std::scoped_lock lock(memory.mutex);
  if (memory.proofs.size() == kMaxRemembered) memory.proofs.clear();
  memory.proofs[std::move(key)] = {proof, isSkipped, isSkipped ? kLaunchesWithoutProof : untilThorough};
  return {proof, {isSkipped ? 0 : stopwatch.seconds(), isSkipped}};
}

}  // namespace clscope::runtime
