#include "runtime/checks/launch_checks.h"

#include <algorithm>

#include "runtime/launch/kernel_code.h"

namespace clscope::runtime {

WorkerChecks::WorkerChecks(LaunchChecks& launch, abi::GroupHeader& groupBlock, std::span<std::byte> /*localMemory*/)
    : launch_(launch), group_(groupBlock) {}

WorkerChecks::~WorkerChecks() = default;

void WorkerChecks::beginGroup() {}

void WorkerChecks::endGroup(abi::GroupEnd end, std::span<const uint32_t> stops) {
  if (end != abi::GroupEnd::Diverged || !findings_.empty()) return;
  const Launch& launch = launch_.launch_;
  const auto waiting = std::ranges::min_element(stops);
  findings_.push_back({
      .kind = FindingKind::BarrierDivergence,
      .message = "not every work-item of the group reaches this barrier",
      .location = launch.code->sourceMap().locate(launch_.kernel_.barriers[*waiting].callPath.front()),
      .hostStack = launch.enqueuedAt,
      .kernel = launch.code->info().name,
      .launch = launch.number,
      .range = launch.range,
      .workItem = launch.range.workItem({group_.id[0], group_.id[1], group_.id[2]}, waiting - stops.begin()),
  });
}

LaunchChecks::LaunchChecks(const Launch& launch, const compiler::PreparedKernel& kernel,
                           abi::LaunchHeader& /*launchBlock*/)
    : launch_(launch), kernel_(kernel) {}

LaunchChecks::~LaunchChecks() = default;

std::vector<Finding> LaunchChecks::finish(std::span<WorkerChecks* const> workers, LaunchResult& /*result*/) {
  std::vector<Finding> findings;
  for (const WorkerChecks* worker : workers) {
    findings.insert(findings.end(), worker->findings_.begin(), worker->findings_.end());
  }
  return findings;
}

std::span<const abi::HostFunction> checkHostFunctions() { return {}; }

}  // namespace clscope::runtime
