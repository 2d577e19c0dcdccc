#include "runtime/checks/proof/pattern_runner.h"

#include <algorithm>
#include <utility>

namespace clscope::runtime {
namespace {

using Op = compiler::AccessPattern::Op;

/// A loop that some work-item is certain to repeat is followed further than one that they only may.
constexpr uint64_t kMaxCertainIterations = uint64_t{1} << 20;
constexpr uint64_t kMaxPossibleIterations = 1024;
/// A leap is tried this often, and must be at least this long. The iterations of a loop with barriers cost far more.
constexpr uint64_t kIterationsPerLeap = 32;
constexpr uint64_t kShortestLeapOverBarriers = 4;
/// One is also tried early on, once the loop has cost this much.
constexpr int64_t kStepsWorthAnEarlyLeap = 4096;
/// Each trial shortens the leap, but perhaps by only one iteration.
constexpr unsigned kMostTrials = 16;
constexpr uint64_t kMaxLeap = uint64_t{1} << 40;
constexpr double kMaxStepsWithoutInterrupts = 1e9;

bool has(std::span<const Reach> lanes, Reach reach) { return std::ranges::find(lanes, reach) != lanes.end(); }

}  // namespace

PatternRunner::PatternRunner(const Pattern& pattern, const LaunchFields& fields, const NDRange& range, int64_t budget,
                             bool mayLeap)
    : pattern_(pattern),
      range_(range),
      budget_(budget),
      registers_(pattern.registerCount),
      blocks_(pattern.blocks.size()),
      mayLeap_(mayLeap) {
  auto field = fields.begin();
  for (const Pattern::Step& step : pattern.inputs) {
    if (step.op != Op::LaunchField) continue;
    const std::optional<uint64_t> value = *field++;
    registers_[step.result].setUniform(value ? AffineRange::wrap(*value, step.bits) : AffineRange::any(step.bits));
  }
}

bool PatternRunner::run(const GroupBox& box, AffineArithmetic& arithmetic, BoxEvidence& evidence, bool mayCut) {
  lanes_ = volume(range_.groupSize(box.first));
  mayCut_ = mayCut;
  arithmetic_ = &arithmetic;
  evidence_ = &evidence;
  for (const Pattern::Step& step : pattern_.inputs) setInput(step, box);
  taking_.assign(lanes_, Reach::Always);
  arrive({.target = 0}, evidence.start());
  runBlocks(0, blocks_.size());

  for (BlockState& block : blocks_) {
    block.isPending = false;
    block.open.clear();
  }
  return !isStopped();
}

void PatternRunner::setInput(const Pattern::Step& step, const GroupBox& box) {
  LaneValues& result = registers_[step.result];
  const Size3 groupSize = range_.groupSize(box.first);
  const auto set = [&](uint64_t value) { result.setUniform(AffineRange::wrap(value, step.bits)); };
  switch (step.op) {
    case Op::Constant: set(step.immediate); break;
    case Op::LaunchField: break;
    case Op::GroupSize: set(groupSize[step.immediate]); break;
    case Op::GroupId: {
      AffineRange id = AffineRange::of(static_cast<int64_t>(box.first[step.immediate]));
      id.step[step.immediate] = box.count[step.immediate] > 1 ? 1 : 0;
      const Pattern::Step narrowing{Op::Truncate, step.bits, 64};
      result.setUniform(arithmetic_->apply(narrowing, id, id, id));
      break;
    }
    case Op::LocalId: {
      set(0);
      if (groupSize[step.immediate] == 1) break;
      Size3 id{};
      for (AffineRange& lane : result.spread(lanes_)) {
        lane = AffineRange::of(static_cast<int64_t>(id[step.immediate]));
        for (size_t d = 0; d < 3 && ++id[d] == groupSize[d]; ++d) id[d] = 0;
      }
      budget_ -= std::ssize(taking_);
      break;
    }
    default: result.setUniform(AffineRange::any(step.bits));
  }
}

bool PatternRunner::runBlocks(Pattern::BlockIndex begin, Pattern::BlockIndex end) {
  bool isSteered = false;
  for (Pattern::BlockIndex index = begin; index < end && !isStopped();) {
    if (const std::optional<Pattern::Loop>& loop = pattern_.blocks[index].loop) {
      runLoop(index, *loop);
      index = loop->end;
    } else {
      isSteered |= blocks_[index].isPending && runBlock(index);
      ++index;
    }
  }
  return isSteered;
}

bool PatternRunner::runIteration(Pattern::BlockIndex header, const Pattern::Loop& loop) {
  const bool isSteered = runBlock(header);
  return runBlocks(header + 1, loop.end) || isSteered;
}

void PatternRunner::runLoop(Pattern::BlockIndex header, const Pattern::Loop& loop) {
  const BlockState& state = blocks_[header];
  bool isSteered = true;
  bool hasTriedLeap = false;
  const int64_t budgetAtStart = budget_;
  for (uint64_t iteration = 0, possible = 0; state.isPending && !isStopped(); ++iteration) {
    if (!has(state.arriving, Reach::Always)) ++possible;
    const bool isHopeless = !isSteered || iteration > kMaxCertainIterations || possible > kMaxPossibleIterations;
    // A leap must run just as it did on trial, and a trial that spends the budget fails.
    if (isHopeless || (budget_ < 0 && (trial_ || arithmetic_->iterations() == 1))) {
      widen(header, loop);
      return;
    }
    const bool isEarlyTry = !hasTriedLeap && iteration > 0 && budgetAtStart - budget_ > kStepsWorthAnEarlyLeap;
    const bool triesLeap =
        mayLeap_ && !loop.hasAsyncCopy && (isEarlyTry || iteration % kIterationsPerLeap == kIterationsPerLeap - 1);
    hasTriedLeap |= triesLeap;
    const std::vector<LaneValues> previous = triesLeap ? state.phiValues : std::vector<LaneValues>();
    isSteered = runIteration(header, loop);
    if (triesLeap && state.isPending && !isStopped()) leap(header, loop, previous);
  }
}

/// Supposes that each variable goes on changing as it just did, and finds out for how long that holds.
void PatternRunner::leap(Pattern::BlockIndex header, const Pattern::Loop& loop,
                         const std::vector<LaneValues>& previous) {
  BlockState& state = blocks_[header];
  const BlockState resumed = state;
  BlockState start = state;
  arithmetic_->setIterations(kMaxLeap);
  for (size_t phi = 0; phi < previous.size(); ++phi) {
    LaneValues& values = start.phiValues[phi];
    const std::span<AffineRange> lanes = values.spread(values.isUniform() && previous[phi].isUniform() ? 1 : lanes_);
    for (size_t lane = 0; lane < lanes.size(); ++lane) {
      const bool isActive = lanes.size() == 1 || start.arriving[lane] != Reach::Never;
      if (isActive) {
        lanes[lane] =
            arithmetic_->extrapolate(previous[phi][lane], lanes[lane], pattern_.blocks[header].phis[phi].bits);
      }
    }
  }
  mayLeap_ = false;
  bool holds = false;
  for (unsigned trials = 0; trials < kMostTrials && budget_ >= 0 && !isStopped(); ++trials) {
    arithmetic_->setIterations(arithmetic_->exactIterations());
    const bool repeats =
        arithmetic_->iterations() >= (loop.hasBarrier ? kShortestLeapOverBarriers : kIterationsPerLeap) &&
        repeatsItself(header, loop, start);
    // A trial that was exact for fewer iterations than it ran says nothing yet.
    if (arithmetic_->exactIterations() < arithmetic_->iterations()) continue;
    holds = repeats && budget_ >= 0;
    break;
  }

  state = holds ? start : resumed;
  if (holds && !isStopped()) {
    if (loop.hasBarrier) {
      // The end of one iteration meets the start of the next.
      runIteration(header, loop);
      state.phiValues = start.phiValues;
    }
    const int64_t budgetBefore = budget_;
    if (!isStopped()) runIteration(header, loop);
    evidence_->endLeap();
    const auto iterations = static_cast<int64_t>(arithmetic_->iterations());
    stepsLeapt_ += static_cast<double>(budgetBefore - budget_) * static_cast<double>(iterations);
    if (loop.site && stepsLeapt_ > kMaxStepsWithoutInterrupts) evidence_->doubtSite(*loop.site);
    state.phiValues = std::move(start.phiValues);
    advance(state.phiValues, iterations, /*keepsSteps=*/false);
  }
  arithmetic_->setIterations(1);
  mayLeap_ = true;
}

/// Tries an iteration out, unseen by the evidence.
bool PatternRunner::repeatsItself(Pattern::BlockIndex header, const Pattern::Loop& loop, const BlockState& start) {
  BlockState& state = blocks_[header] = start;
  trial_ = {header, loop.end, false};
  runIteration(header, loop);
  if (std::exchange(trial_, {}).value_or(Trial{}).wasLeft || !state.isPending || state.arriving != start.arriving) {
    return false;
  }

  std::vector<LaneValues> expected = start.phiValues;
  advance(expected, 1, /*keepsSteps=*/true);
  for (size_t phi = 0; phi < expected.size(); ++phi) {
    const AffineRange anything = AffineRange::any(pattern_.blocks[header].phis[phi].bits);
    for (size_t lane = 0; lane < lanes_; ++lane) {
      const bool matches = expected[phi][lane] == state.phiValues[phi][lane] || expected[phi][lane] == anything;
      if (!matches && start.arriving[lane] != Reach::Never) return false;
    }
  }
  return true;
}

void PatternRunner::advance(std::vector<LaneValues>& values, int64_t iterations, bool keepsSteps) const {
  for (LaneValues& value : values) {
    for (AffineRange& lane : value.spread(value.isUniform() ? 1 : lanes_)) {
      lane.low += lane.step[kIterationAxis] * iterations;
      lane.high += lane.step[kIterationAxis] * iterations;
      if (!keepsSteps) lane.step[kIterationAxis] = 0;
    }
  }
}

/// Runs iterations that stand for all the remaining ones. It takes two to see the end of one meet the next one's start.
void PatternRunner::widen(Pattern::BlockIndex header, const Pattern::Loop& loop) {
  BlockState& state = blocks_[header];
  if (loop.site && !trial_) evidence_->doubtSite(*loop.site);
  for (int pass = 0; pass < (loop.hasBarrier ? 2 : 1) && state.isPending; ++pass) {
    std::ranges::replace(state.arriving, Reach::Always, Reach::Maybe);
    for (size_t phi = 0; phi < state.phiValues.size(); ++phi) {
      state.phiValues[phi].setUniform(AffineRange::any(pattern_.blocks[header].phis[phi].bits));
    }
    runIteration(header, loop);
  }
  state.isPending = false;
  state.open.clear();
}

bool PatternRunner::runBlock(Pattern::BlockIndex index) {
  const Pattern::Block& block = pattern_.blocks[index];
  BlockState& state = blocks_[index];
  state.isPending = false;
  state.reach.swap(state.arriving);
  BoxEvidence::Intervals open = std::exchange(state.open, {});
  for (size_t phi = 0; phi < block.phis.size(); ++phi) {
    std::swap(registers_[block.phis[phi].result], state.phiValues[phi]);
  }
  if (block.twin) {
    std::ranges::transform(state.reach, blocks_[*block.twin].reach, state.reach.begin(), [](Reach own, Reach twin) {
      return own == Reach::Maybe && twin == Reach::Always ? twin : own;
    });
  }
  budget_ -= 8 + std::ssize(state.reach) / 16;

  for (const Pattern::Step& step : block.steps) {
    if (isStopped()) return false;
    if (trial_ && step.op >= Op::Access) continue;
    if (step.op == Op::Access) {
      evidence_->access(pattern_.accesses[step.immediate], registers_, open, state.reach);
      budget_ -= (registers_[pattern_.accesses[step.immediate].offset].isUniform() ? 1 : 3) * std::ssize(state.reach);
    } else if (step.op == Op::Barrier) {
      evidence_->barrier(registers_[step.operands[0]], open, state.reach);
    } else if (step.op == Op::SubGroupBarrier) {
      evidence_->subGroupBarrier(registers_[step.operands[0]], open);
    } else if (step.op == Op::Event) {
      const std::optional<int64_t> given = registers_[step.operands[0]].constant();
      registers_[step.result].setUniform(given ? AffineRange::of(*given != 0 ? *given : ++lastEvent_)
                                               : AffineRange::any(64));
    } else if (step.op == Op::Wait) {
      evidence_->wait(registers_[step.operands[0]], state.reach);
    } else if (step.op == Op::Declare) {
      evidence_->declare(step.immediate, state.reach);
    } else {
      compute(step, state.reach);
    }
  }
  return takeEdges(block, state.reach, open) && block.steersLoop;
}

void PatternRunner::compute(const Pattern::Step& step, std::span<const Reach> reach) {
  const LaneValues& a = registers_[step.operands[0]];
  const LaneValues& b = registers_[step.operands[1]];
  const LaneValues& c = registers_[step.operands[2]];
  if (a.isUniform() && b.isUniform() && c.isUniform()) {
    registers_[step.result].setUniform(arithmetic_->apply(step, a[0], b[0], c[0]));
    budget_ -= 2;
    return;
  }
  const std::span<AffineRange> result = registers_[step.result].spread(lanes_);
  for (size_t lane = 0; lane < lanes_; ++lane) {
    if (reach[lane] != Reach::Never) result[lane] = arithmetic_->apply(step, a[lane], b[lane], c[lane]);
  }
  budget_ -= std::ssize(reach);
}

bool PatternRunner::takeEdges(const Pattern::Block& block, std::span<const Reach> reach,
                              const BoxEvidence::Intervals& open) {
  bool isDecided = false;
  remaining_.assign(reach.begin(), reach.end());
  for (const Pattern::Edge& edge : block.edges) {
    taking_ = remaining_;
    for (size_t lane = 0; edge.condition && lane < lanes_; ++lane) {
      if (remaining_[lane] == Reach::Never) continue;
      const AffineRange& condition = registers_[*edge.condition][lane];
      if (condition.isConstant()) {
        (condition.low != 0 ? remaining_ : taking_)[lane] = Reach::Never;
        isDecided = true;
      } else {
        remaining_[lane] = taking_[lane] = Reach::Maybe;
      }
    }
    if (std::ranges::any_of(taking_, [](Reach lane) { return lane != Reach::Never; })) arrive(edge, open);
  }
  return isDecided;
}

void PatternRunner::arrive(const Pattern::Edge& edge, const BoxEvidence::Intervals& open) {
  if (trial_ && (edge.target < trial_->header || edge.target >= trial_->end)) {
    trial_->wasLeft = true;
    return;
  }
  BlockState& target = blocks_[edge.target];
  evidence_->merge(target.open, open);
  target.phiValues.resize(edge.phiValues.size());
  for (size_t phi = 0; phi < edge.phiValues.size(); ++phi) {
    const LaneValues& value = registers_[edge.phiValues[phi]];
    LaneValues& merged = target.phiValues[phi];
    if (!target.isPending) {
      merged = value;
    } else if (merged.isUniform() && value.isUniform() && (merged[0] == value[0] || taking_ == target.arriving)) {
      merged.setUniform(arithmetic_->join(merged[0], value[0]));
    } else {
      const std::span<AffineRange> lanes = merged.spread(lanes_);
      for (size_t lane = 0; lane < lanes_; ++lane) {
        if (taking_[lane] == Reach::Never) continue;
        lanes[lane] = target.arriving[lane] == Reach::Never ? value[lane] : arithmetic_->join(lanes[lane], value[lane]);
      }
    }
    if (!merged.isUniform()) budget_ -= std::ssize(taking_) / 2;
  }
  if (!target.isPending) target.arriving.assign(lanes_, Reach::Never);
  std::ranges::transform(target.arriving, taking_, target.arriving.begin(),
                         [](Reach a, Reach b) { return std::max(a, b); });
  target.isPending = true;
}

}  // namespace clscope::runtime
