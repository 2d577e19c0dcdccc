// How launches enter and leave the debugger.
#include "debugger/session/session.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "debugger/session/debugged_launch.h"
#include "debugger/timeline/interrupt.h"
#include "support/scope_exit.h"
#include "support/text.h"

namespace clscope::debugger {

using Kind = Breakpoint::Kind;

Session::Session(Front& front) : front_(front), evaluator_(std::make_unique<Evaluator>()) {}

Session::~Session() = default;

std::optional<runtime::LaunchResult> Session::run(const runtime::Launch& launch) {
  if (!stopsAllowed_ && std::ranges::count(breakpoints_, Kind::Print, &Breakpoint::kind) == 0) return std::nullopt;
  KernelSource& source = sourceOf(launch);
  for (Breakpoint& breakpoint : breakpoints_) resolveBreakpoint(breakpoint, source);
  if (!canDebug(source)) return std::nullopt;

  const InterruptHandler interruptHandler;
  clearInterrupt();
  DebuggedLaunch debugged(launch, source, shownFindings_);
  current_ = &debugged;
  const ScopeExit forget([&] { current_ = nullptr; });
  return debug(source.code().sourceMap().holdsUserCode());
}

std::optional<runtime::LaunchResult> Session::debug(bool isUsers) {
  rearm();
  std::optional<Stop> stop = stopsAllowed_ ? stopAtLaunch(isUsers) : std::nullopt;
  if (!stop) stop = resumeUnasked();
  if (stop) front_.interact(*stop);
  return leave();
}

KernelSource& Session::sourceOf(const runtime::Launch& launch) {
  constexpr size_t kMaxKernelsKept = 64;
  if (sources_.size() >= kMaxKernelsKept && !sources_.contains(launch.code.get())) {
    sources_.erase(std::ranges::min_element(sources_, {}, [](const auto& entry) { return entry.second.first; }));
  }
  auto& [lastLaunch, source] = sources_[launch.code.get()];
  lastLaunch = launch.number;
  if (!source) source = std::make_unique<KernelSource>(launch.code);
  return *source;
}

bool Session::canDebug(KernelSource& source) {
  if (source.isRefused) return false;
  try {
    source.forms();
  } catch (const std::exception& error) {
    constexpr size_t kMaxReason = 100;
    const std::string_view reason = error.what();
    front_.notify(fmt::format("Kernel '{}' cannot be debugged, and runs with its checks only: {}",
                              source.code().info().name,
                              trim(reason.substr(0, std::min(reason.find('\n'), kMaxReason)))));
    source.isRefused = true;
  }
  return !source.isRefused;
}

std::optional<Stop> Session::stopAtLaunch(bool isUsers) {
  const auto catchpoint = std::ranges::find_if(breakpoints_, [&](const Breakpoint& each) {
    return each.enabled && each.kind == Kind::Launch &&
           (each.text.empty() ? isUsers : matchesGlob(each.text, launch().code->info().name));
  });
  if (catchpoint == breakpoints_.end() && !(isUsers && stopsAtNextLaunch_)) return std::nullopt;
  stopsAtNextLaunch_ = false;

  // The anchor stays before this point, so that a breakpoint on the first line is hit.
  Stop stop = arrive(isUsers ? firstUsersPoint() : firstPoint(), Stop::Reason::Launch);
  if (catchpoint != breakpoints_.end()) {
    ++catchpoint->hits;
    stop.breakpoint = *catchpoint;
  }
  return stop;
}

/// No command is running that Ctrl-C could cancel.
std::optional<Stop> Session::resumeUnasked() {
  try {
    return resume();
  } catch (const Interrupted&) {
    return arrive(firstPoint(), Stop::Reason::Interrupt);
  }
}

Position Session::firstPoint() {
  Replay& replay = current().timeline.open(0);
  while (!replay.ended() && replay.next().kind != Event::Kind::Point) {
  }
  return Position::of(replay.event());
}

/// pyopencl puts lines of its own before a user's snippet.
Position Session::firstUsersPoint() {
  constexpr uint64_t kMostEvents = 10'000;
  DebuggedLaunch& run = current();
  const Position first = firstPoint();
  if (!run.launch.enqueuedAt.isFromPyopenclAlgorithm()) return first;
  Replay& replay = run.timeline.seek(first.when);
  for (; !replay.ended() && replay.items()[0].events < kMostEvents; replay.next()) {
    const Event& event = replay.event();
    if (event.kind == Event::Kind::Problem) break;
    if (event.kind != Event::Kind::Point || event.item != 0) continue;
    const Location& line = run.source.locate(event.place);
    // The lines that it makes from the user's list of arguments differ from their origin.
    if (line.expanded.empty() && !line.file.starts_with('<') && !runtime::isPyopenclFile(line.file)) {
      return Position::of(event);
    }
  }
  return first;
}

std::optional<runtime::LaunchResult> Session::leave() {
  if (current_->isStopped && current_->tripwires->hasPrints()) resumeUnasked();
  std::erase_if(breakpoints_, [&](const Breakpoint& each) {
    if (!each.watched || each.watched->address->space == Address::Space::Global) return false;
    front_.notify(fmt::format("{} is deleted, because '{}' ends with its launch.", each.title(), each.text));
    return true;
  });
  if (current_->isStopped && !current_->timeline.isEdited()) {
    // Nobody is watching any more, and the runtime is faster.
    current_->timeline.rewind();
    return std::nullopt;
  }
  return current_->timeline.finish();
}

void Session::stopAtNextLaunch(bool stop) {
  stopsAtNextLaunch_ = stop;
  stopsAllowed_ = true;
}

bool Session::isStopped() const { return current_ != nullptr && current_->isStopped && stopsAllowed_; }

DebuggedLaunch& Session::current() const {
  if (current_ == nullptr || !current_->isStopped) throw std::runtime_error("no kernel is stopped");
  return *current_;
}

const runtime::Launch& Session::launch() const { return current().launch; }

void Session::detach(bool keepPrinting) {
  stopsAllowed_ = false;
  for (Breakpoint& each : breakpoints_) each.enabled &= keepPrinting && each.kind == Kind::Print;
  rearm();
}

void Session::quit() {
  if (current_ != nullptr) {
    for (const PlacedFinding& shown : current_->shown) runtime::report(shown.finding);
  }
  std::fflush(nullptr);
  _exit(0);
}

void Session::finish() {
  for (const Breakpoint& each : breakpoints_) {
    if (each.hits != 0) continue;
    const std::string subject = each.hasSpot()              ? each.spot.text()
                                : each.kind == Kind::Launch ? "launch " + each.text
                                                            : each.text;
    front_.notify(fmt::format("{} ({}) was never hit{}.", each.title(), trim(subject),
                              each.hasSpot() && !each.location ? ": no kernel that was launched has code there" : ""));
  }
}

Stop Session::arrive(const Position& position, Stop::Reason reason) {
  DebuggedLaunch& run = current();
  const std::optional<Moment> barrier = run.timeline.seek(position.when).barrierJustPassed();
  const bool showsBarrier =
      reason == Stop::Reason::Step || (reason == Stop::Reason::Focus && run.shownAt != run.now.when);
  const Moment shownAt = barrier && showsBarrier && position.item != 0 ? *barrier : position.when;
  const Replay& replay = run.timeline.seek(shownAt);
  const std::span<const std::byte> local = replay.worker().localMemory();
  run.now = position;
  run.shownAt = shownAt;
  if (reason != Stop::Reason::Focus) run.origin = position;
  run.frame = 0;
  run.previousStop = std::exchange(run.thisStop, {{position, {local.begin(), local.end()}, replay.localWritten()}});
  return {.reason = reason, .where = describe(position)};
}

Whereabouts Session::describe(const Position& position) {
  DebuggedLaunch& run = current();
  const runtime::NDRange& range = run.launch.range;
  return {range.workItem(runtime::idAtIndex(position.when.group, range.groupCount()), position.item),
          run.info().scopeOf(position.place).functionName, run.source.locate(position.place)};
}

}  // namespace clscope::debugger
