#include "runtime/checks/proof/prover.h"

#include <algorithm>
#include <utility>

namespace clscope::runtime {
namespace {

/// A step of the runner takes a few nanoseconds. Budgets are in steps.
constexpr int64_t kBudgetPerGroup = 1 << 20;
constexpr int64_t kMaxBudget = 1 << 27;
/// Cutting the groups into boxes may cost this many runs of one box, and this much more for each work-item.
constexpr int64_t kCheapBoxCount = 32;
constexpr int64_t kThoroughBudgetPerItem = 128;
/// Of a bitmap. Beyond it, watching the launch costs no more than the proof.
constexpr double kMostSweptWords = 2e8;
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

class Prover {
 public:
  explicit Prover(const ProofSubject& subject)
      : plan_(subject.plan),
        objects_(subject.objects),
        range_(subject.range),
        fields_(subject.fields),
        wantsFootprint_(subject.wantsFootprint) {}

  /// First takes all groups together, and cuts them up only if that leaves a doubt which cutting may remove.
  ProofAttempt improve(Proof proof, bool isThorough, bool wantsCheapFootprints) {
    if (plan_.pattern.blocks.empty()) return {std::move(proof)};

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
    const bool mayImprove = wantedCut_ && doubtsRaces_;
    if (wantsCheapFootprints) addCheapFootprints(proof, items);
    return {std::move(proof), mayImprove};
  }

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
    PatternRunner runner(plan_.pattern, fields_, range_, budget, mayLeap_);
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
  const LaunchFields& fields_;
  std::vector<bool> wantsFootprint_;
  double mostSweptWords_ = kMostSweptWords;
  bool mayLeap_ = true;
  double stepsLeapt_ = 0;
  bool wantedCut_ = false;
  bool isComplete_ = false;
  bool doubtsRaces_ = false;
};

}  // namespace

Proof proofOfNothing(const ProofSubject& subject) {
  const size_t storages = subject.objects.storages().size();
  return {std::vector<bool>(subject.plan.sites.size()), std::vector<bool>(subject.plan.objects.size()),
          std::vector<bool>(storages), std::vector<std::optional<Footprint>>(storages)};
}

ProofAttempt attemptProof(const ProofSubject& subject, bool isThorough, bool wantsCheapFootprints) {
  return Prover(subject).improve(proofOfNothing(subject), isThorough, wantsCheapFootprints);
}

}  // namespace clscope::runtime
