#include "debugger/timeline/timeline.h"

#include <algorithm>

#include "debugger/timeline/interrupt.h"
#include "runtime/checks/launch_checks.h"
#include "runtime/launch/kernel_tiers.h"

namespace clscope::debugger {
namespace {

/// Asks the kernel's ordinary form. Looking for races takes most of a large launch's time.
bool isProvedRaceFree(const runtime::Launch& launch) {
  constexpr uint64_t kItemsWorthAProof = 1U << 16U;
  return runtime::volume(launch.range.global) >= kItemsWorthAProof &&
         !runtime::Execution(launch, launch.range, launch.code->tiers({}).kernel()).checks()->watchesRaces();
}

}  // namespace

Timeline::Timeline(const runtime::Launch& launch, KernelForms& forms)
    : stage_(launch, forms),
      groupCount_(runtime::volume(launch.range.groupCount())),
      isRaceFree_(isProvedRaceFree(launch)) {}

Timeline::~Timeline() = default;

Replay& Timeline::open(uint64_t group, uint32_t firstItem) {
  std::vector<Replay::Start> starts;
  if (replay_ && position_ == group) starts = replay_->starts();
  starts.resize(std::min<size_t>(starts.size(), firstItem + 1));
  const bool skips = starts.size() > 1 && replayLog_.undoSince(starts.back().savepoint);
  if (!skips) moveTo(group);
  replayExecution_ = newExecution();
  replay_.emplace(stage_, replayLog_, replayExecution_->worker(0), group);
  if (skips) replay_->skipTo(std::move(starts));
  return *replay_;
}

Replay& Timeline::seek(Moment moment) {
  const bool isOpen = replay_ && position_ == moment.group;
  if (!isOpen || moment < replay_->event().when) {
    const auto isEarlier = [&](const Replay::Start& start) { return start.tick < moment.tick; };
    open(moment.group, isOpen ? std::max<ptrdiff_t>(std::ranges::count_if(replay_->starts(), isEarlier), 1) - 1 : 0);
  }
  Replay& replay = *replay_;
  while (replay.event().when < moment && !replay.ended()) replay.next();
  return replay;
}

Moment Timeline::find(const Edit::Time& time) {
  Replay& replay = open(time.group);
  while (!replay.ended() && replay.editTime() != time && replay.items()[time.item].events <= time.events) {
    throwIfInterrupted();
    replay.next();
  }
  return replay.event().when;
}

void Timeline::visit(Moment last, uint32_t firstItem, const std::function<void(Replay&)>& visitor) {
  Replay& replay = open(last.group, firstItem);
  while (!replay.ended() && replay.event().when < last) {
    throwIfInterrupted();
    replay.next();
    visitor(replay);
  }
}

uint64_t Timeline::scan(uint64_t first, uint64_t end, const Alarm& alarm, bool skipAlarmInFirst) {
  closeReplay();
  rewindTo(std::min(first, realPosition_));
  Leg leg{.triggers = &alarm.triggers};
  while (position_ < end) {
    if (alarm.empty() || position_ < first || (position_ == first && skipAlarmInFirst)) {
      redoTo(alarm.empty() ? end : first + (skipAlarmInFirst ? 1 : 0));
      if (position_ == end) break;
    }
    const uint64_t group = position_;
    const bool listens = group > first || (group == first && !skipAlarmInFirst);
    if (listens && !alarm.empty() && !isCompiled(group)) return group;
    leg.alarm = listens ? &alarm : nullptr;
    const Outcome outcome = runNextGroup(leg);
    if (group < first) {
      if (interruptPending()) return first;
    } else if (outcome == Outcome::Alarmed || !findings_.empty() || interruptPending()) {
      return group;
    }
  }
  return end;
}

void Timeline::edit(const Address& address, std::vector<std::byte> bytes) {
  replay_->apply(stage_.edits.emplace_back(Edit{replay_->editTime(), address, std::move(bytes)}));
  groupsEnded_ = std::min(groupsEnded_, position_);
  log_.forgetFuture(position_);
  if (std::exchange(isRaceFree_, false) || realPosition_ > position_) restartRealExecution();
  repeat_.reset();
  problemsCollected_ = 0;
  findings_.clear();
}

runtime::LaunchResult Timeline::finish() {
  try {
    moveTo(realPosition_);
    moveTo(groupCount_);
  } catch (const Interrupted&) {
    return {.abandoned = true};
  }
  return real_->finish();
}

void Timeline::moveTo(uint64_t group) {
  closeReplay();
  rewindTo(group);
  for (redoTo(group); position_ < group; redoTo(group)) {
    runNextGroup({});
    throwIfInterrupted();
  }
}

void Timeline::closeReplay() {
  if (!replay_) return;
  replay_.reset();
  replayLog_.rewindTo(0);
  replayLog_.forgetFuture(0);
  replayExecution_.reset();
}

void Timeline::rewindTo(uint64_t group) {
  if (group >= position_) return;
  position_ = log_.rewindTo(group);
  repeat_.reset();
}

void Timeline::redoTo(uint64_t group) {
  // The real execution must not be overtaken: it has yet to see the groups after it.
  position_ = log_.redoTo(position_, position_ <= realPosition_ ? std::min(group, realPosition_) : group);
}

bool Timeline::hasEdits(uint64_t group) const {
  return std::ranges::any_of(stage_.edits, [&](const Edit& edit) { return edit.time.group == group; });
}

bool Timeline::isCompiled(uint64_t group) const { return stage_.forms.prefersCompiledCode() && !hasEdits(group); }

Timeline::Outcome Timeline::runNextGroup(const Leg& leg) {
  const bool isReal = position_ == realPosition_;
  std::unique_ptr<runtime::Execution>& execution = isReal ? real_ : repeat_;
  if (!execution) execution = newExecution();
  log_.beginGroup(position_);
  const Outcome outcome = isCompiled(position_) ? runCompiled(*execution, leg) : runInterpreted(*execution);
  if (isReal) collectFindings();
  if (outcome == Outcome::Abandoned || execution->interrupted()) {
    position_ = log_.rewindTo(position_);
    repeat_.reset();
    if (isReal) restartRealExecution();
    return outcome == Outcome::Alarmed ? outcome : Outcome::Abandoned;
  }
  log_.endGroup();
  groupsEnded_ = std::max(groupsEnded_, ++position_);
  if (isReal) realPosition_ = position_;
  return outcome;
}

Timeline::Outcome Timeline::runCompiled(runtime::Execution& execution, const Leg& leg) {
  const compiler::CompiledKernel& code = stage_.forms.compiled(execution.launchBlock(), leg.triggers);
  FastRun::Patience patience;
  if (position_ >= groupsEnded_ && leg.triggers != nullptr) {
    patience.givesUpAfterAlarm = true;
    if (&execution == real_.get()) patience.knownProblems = problemsCollected_;
  }
  setInterruptible(&execution);
  const bool raised = FastRun(stage_, log_, execution.worker(0), leg.alarm, patience).run(code, position_);
  setInterruptible(nullptr);
  return raised ? Outcome::Alarmed : Outcome::Quiet;
}

Timeline::Outcome Timeline::runInterpreted(runtime::Execution& execution) {
  constexpr unsigned kEventsPerLookAtClock = 4096;
  Replay replay(stage_, log_, execution.worker(0), position_);
  while (!replay.ended()) {
    if (interruptPending() || isCompiled(position_)) return Outcome::Abandoned;
    const Clock::time_point start = Clock::now();
    for (unsigned i = 0; i < kEventsPerLookAtClock && !replay.ended(); ++i) replay.next();
    stage_.forms.addInterpretedTime(Clock::now() - start);
  }
  return Outcome::Quiet;
}

void Timeline::collectFindings() {
  const runtime::WorkerChecks& checks = real_->worker(0).checks();
  for (; problemsCollected_ < checks.problemCount(); ++problemsCollected_) {
    findings_.push_back(checks.describeProblem(problemsCollected_));
  }
}

void Timeline::restartRealExecution() {
  real_.reset();
  realPosition_ = 0;
}

std::unique_ptr<runtime::Execution> Timeline::newExecution() const {
  auto execution =
      std::make_unique<runtime::Execution>(stage_.launch, stage_.launch.range, stage_.forms.kernel().prepared());
  if (isRaceFree_) execution->checks()->ruleOutRaces(execution->launchBlock());
  return execution;
}

}  // namespace clscope::debugger
