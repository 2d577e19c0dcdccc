#include "runtime/commands/command_checks.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/findings/finding.h"

namespace clscope::runtime {
namespace {

struct Conflict {
  CommandAccess earlier;
  ByteInterval bytes;
};

const char* verb(AccessMode mode) { return mode == AccessMode::Write ? "writes" : "reads"; }

std::string describeCommand(const char* call, std::string_view kernel) {
  return kernel.empty() ? call : fmt::format("kernel '{}'", kernel);
}

std::string describeBytes(const ByteInterval& bytes, const Allocation& allocation, std::string_view argument) {
  const std::string memory =
      argument.empty() ? fmt::format("a memory object of {} bytes", allocation.size()) : fmt::format("'{}'", argument);
  return fmt::format("bytes {} to {} of {}", bytes.begin, bytes.end - 1, memory);
}

/// Whether anything that conflicts with `earlier` would conflict with `later` too.
bool supersedes(const CommandAccess& later, const CommandAccess& earlier) {
  if (earlier.mode == AccessMode::Write && later.mode == AccessMode::Read) return false;
  const ByteInterval& first = later.intervals.front();
  return (first.begin <= earlier.intervals.front().begin && earlier.intervals.back().end <= first.end) ||
         later.intervals == earlier.intervals;
}

/// Adds an access to the history, and returns the latest one that it races with.
std::optional<Conflict> record(AccessHistory& history, CommandAccess access, const LogicalClock& clock) {
  std::optional<Conflict> conflict;
  const std::lock_guard lock(history.mutex);
  for (size_t i = history.accesses.size(); i > 0 && !conflict; --i) {
    const CommandAccess& earlier = history.accesses[i - 1];
    if (clock.includes(earlier.stamp)) continue;
    if (earlier.mode == AccessMode::Read && access.mode == AccessMode::Read) continue;
    if (const auto bytes = firstOverlap(earlier.intervals, access.intervals)) conflict = {earlier, *bytes};
  }
  std::erase_if(history.accesses, [&](const CommandAccess& earlier) {
    return clock.includes(earlier.stamp) && supersedes(access, earlier);
  });
  if (history.accesses.size() == AccessHistory::kMaxAccesses) {
    history.accesses.erase(history.accesses.begin(), history.accesses.begin() + AccessHistory::kMaxAccesses / 4);
  }
  history.accesses.push_back(std::move(access));
  return conflict;
}

}  // namespace

void CommandChecks::setLaunch(std::string_view kernel, uint64_t number) {
  kernel_ = kernel;
  launch_ = number;
}

void CommandChecks::checkOrder(Allocation& allocation, ByteIntervals intervals, AccessMode mode,
                               std::string_view argument) {
  if (command_.mode == Mode::Fast || !settings().checks.has(FindingKind::CommandRace)) return;
  const auto conflict =
      record(allocation.history(),
             {stamp_, mode, std::move(intervals), command_.call, std::string(kernel_), command_.enqueuedAt}, clock_);
  if (!conflict) return;

  const CommandAccess& earlier = conflict->earlier;
  const std::string other = describeCommand(earlier.call, earlier.kernel);
  Finding finding = findingHere(FindingKind::CommandRace, allocation);
  finding.detail = mode == earlier.mode ? "write-write" : "read-write";
  finding.message =
      fmt::format("{} {} {}, which {} {}, and nothing orders the two commands", describeCommand(command_.call, kernel_),
                  verb(mode), describeBytes(conflict->bytes, allocation, argument), other, verb(earlier.mode));
  finding.hint = "put the first command's event in the second's wait list, or finish the first command's queue";
  finding.related.push_back({other + " enqueued here", locate(earlier.enqueuedAt)});
  report(finding);
}

void CommandChecks::checkTransfer(const MemoryView& view, AccessMode mode) {
  if (command_.mode == Mode::Fast || !view.allocation) return;
  checkNotFreed(*view.allocation, mode);
  ByteIntervals intervals = view.intervals();
  if (!view.isPointer) checkNotMapped(*view.allocation, intervals, mode);
  checkOrder(*view.allocation, std::move(intervals), mode);
}

void CommandChecks::checkNotFreed(const Allocation& allocation, AccessMode mode) const {
  const std::optional<HostStack> freedAt = allocation.freedAt();
  if (!freedAt) return;
  Finding finding = findingHere(FindingKind::AccessViolation, allocation);
  finding.detail = "freed";
  finding.message = fmt::format("{} {} an SVM block that was freed before the command ran", command_.call, verb(mode));
  finding.hint = "clSVMFree does not wait for commands: finish them first, or use clEnqueueSVMFree";
  finding.related.push_back({"freed here", locate(*freedAt)});
  report(finding);
}

void CommandChecks::checkNotMapped(const Allocation& allocation, const ByteIntervals& intervals,
                                   AccessMode mode) const {
  for (const MappedRange& range : allocation.mappedRanges()) {
    if (mode == AccessMode::Read && !range.forWriting) continue;
    const auto bytes = firstOverlap(intervals, {{range.offset, range.offset + range.size}});
    if (!bytes) continue;
    Finding finding = findingHere(FindingKind::AccessViolation, allocation);
    finding.detail = "mapped";
    finding.message = fmt::format("{} {} {}, which the host has mapped for {}", command_.call, verb(mode),
                                  describeBytes(*bytes, allocation, {}), range.forWriting ? "writing" : "reading");
    finding.hint = "unmap the memory before this command";
    finding.related.push_back({"mapped here", locate(range.mappedAt)});
    report(finding);
    return;
  }
}

Finding CommandChecks::findingHere(FindingKind kind, const Allocation& allocation) const {
  return {.kind = kind,
          .location = locate(command_.enqueuedAt),
          .hostStack = command_.enqueuedAt,
          .createdAt = allocation.createdAt(),
          .objectNoun = "memory object",
          .kernel = std::string(kernel_),
          .launch = launch_};
}

}  // namespace clscope::runtime
