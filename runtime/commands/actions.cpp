#include "runtime/commands/actions.h"

#include <algorithm>
#include <atomic>
#include <tuple>

#include "runtime/commands/command_checks.h"
#include "runtime/findings/recorded_host.h"
#include "runtime/launch/kernel_code.h"
#include "runtime/launch/launch_block.h"
#include "runtime/memory/transfer.h"
#include "support/side_stack.h"
#include "support/trace.h"

namespace clscope::runtime {
namespace {

/// Empty unless an argument covers the whole allocation, so that its byte offsets are the allocation's.
std::string_view argumentName(const Launch& launch, const Allocation& allocation) {
  for (size_t index = 0; index < launch.arguments.size(); ++index) {
    const Region* region = regionOf(launch.arguments[index]);
    if (region != nullptr && region->allocation.get() == &allocation && region->size == allocation.size()) {
      return launch.code->info().arguments[index].name;
    }
  }
  return {};
}

void checkFootprint(const Launch& launch, std::vector<TouchedRange> footprint, CommandChecks& checks) {
  // By name before address, so that the same run gives the same report.
  std::ranges::sort(footprint, {}, [&](const TouchedRange& range) {
    return std::tuple(argumentName(launch, *range.allocation), range.allocation.get(), range.written, range.offset);
  });
  checks.setLaunch(launch.code->info().name, launch.number);
  for (auto range = footprint.begin(); range != footprint.end();) {
    const TouchedRange& first = *range;
    ByteIntervals intervals{{first.offset, first.offset}};
    for (; range != footprint.end() && range->allocation == first.allocation && range->written == first.written;
         ++range) {
      if (range->offset > intervals.back().end) intervals.push_back({range->offset, range->offset});
      intervals.back().end = std::max(intervals.back().end, range->offset + range->size);
    }
    checks.checkOrder(*first.allocation, std::move(intervals), first.written ? AccessMode::Write : AccessMode::Read,
                      argumentName(launch, *first.allocation));
  }
}

}  // namespace

Command::Action copyAction(MemoryView target, MemoryView source) {
  if (target.extent[0] == 0) return {};
  return [target = std::move(target), source = std::move(source)](CommandChecks& checks) {
    checks.checkTransfer(source, AccessMode::Read);
    checks.checkTransfer(target, AccessMode::Write);
    copyBytes(target, source);
  };
}

Command::Action fillAction(MemoryView target, std::vector<std::byte> pattern) {
  if (target.extent[0] == 0) return {};
  return [target = std::move(target), pattern = std::move(pattern)](CommandChecks& checks) {
    checks.checkTransfer(target, AccessMode::Write);
    fillBytes(target, pattern);
  };
}

Command::Action launchAction(Launch launch) {
  static std::atomic<uint64_t> launches = 0;
  launch.number = recordedHost != nullptr ? recordedHost->launchNumber() : ++launches;
  return [launch = std::move(launch)](CommandChecks& checks) {
    std::optional<TraceSpan> span;
    if (isTracing()) {
      const NDRange& range = launch.range;
      span.emplace(launchEvent(launch.number, launch.code->info().name, std::span(range.global).first(range.dimensions),
                               std::span(range.local).first(range.dimensions)));
    }
    LaunchResult result;
    runWithEnoughStack([&] { result = runLaunch(launch); });
    if (!result.footprint.empty()) checkFootprint(launch, std::move(result.footprint), checks);
    // The status that a GPU's watchdog gives.
    if (result.abandoned)
      throw CommandFailure{CL_OUT_OF_RESOURCES,
                           "the launch of kernel '" + launch.code->info().name + "' was abandoned"};
  };
}

}  // namespace clscope::runtime
