#include "runtime/launch/execution.h"

#include <algorithm>
#include <cstdio>
#include <map>

#include "runtime/checks/launch_checks.h"
#include "runtime/findings/previews.h"
#include "runtime/launch/launch_block.h"
#include "runtime/launch/printf_format.h"
#include "runtime/launch/watchdog.h"
#include "runtime/launch/worker_pool.h"
#include "support/terminal.h"

namespace clscope::runtime {
namespace {

int64_t hostPrintf(Worker* worker, uint64_t item, const char* format, const std::byte* arguments) noexcept {
  try {
    if (!worker->execution().reserveOutput(0)) return -1;
    std::string text;
    const int status = formatPrintf(text, format, arguments);
    if (!worker->execution().reserveOutput(text.size() + sizeof(Printed))) return -1;
    worker->printed().push_back({worker->groupIndex(), item, std::move(text)});
    return status;
  } catch (const std::exception&) {
    return -1;
  }
}

/// Unchecked code does not say what it wrote, and a later checked launch must not take that for unwritten.
void assumeWritten(const std::vector<Argument>& arguments) {
  for (const Argument& argument : arguments) {
    const Region* region = regionOf(argument);
    if (region != nullptr) region->allocation->written().markWritten(region->offset, region->size);
  }
}

}  // namespace

std::span<const abi::HostFunction> hostFunctions() {
  static const auto& functions = *[] {
    auto* all = new std::vector<abi::HostFunction>(checkHostFunctions().begin(), checkHostFunctions().end());
    all->push_back({"__clscope_host_printf", reinterpret_cast<void*>(&hostPrintf)});
    all->push_back(trapHostFunction());
    return all;
  }();
  return functions;
}

Execution::Execution(const Launch& launch, const NDRange& range, std::shared_ptr<const compiler::PreparedKernel> kernel,
                     const RaceSearch& search)
    : launch_(launch),
      kernel_(std::move(kernel)),
      range_(range),
      groupCount_(std::min(volume(range_.groupCount()), search.mostGroups)),
      launchBlock_(makeLaunchBlock(*kernel_, range_, launch.arguments)),
      workers_(workerCount()) {
  launchBlock().interruptFlag = reinterpret_cast<uintptr_t>(&interrupted_);
  if (kernel_->checks) checks_ = std::make_unique<LaunchChecks>(launch, range_, *kernel_, launchBlock(), search);
}

Execution::~Execution() = default;

Worker& Execution::worker(unsigned index) {
  std::unique_ptr<Worker>& worker = workers_[index];
  if (!worker) worker = std::make_unique<Worker>(*this);
  return *worker;
}

unsigned Execution::workersUsed() const {
  return std::ranges::count_if(workers_, [](const std::unique_ptr<Worker>& worker) { return worker != nullptr; });
}

std::vector<WorkerChecks*> Execution::workerChecks() const {
  std::vector<WorkerChecks*> checks;
  for (const std::unique_ptr<Worker>& worker : workers_) {
    if (worker) checks.push_back(&worker->checks());
  }
  return checks;
}

bool Execution::needsOrder() const { return checks_ && checks_->needsOrder(); }

bool Execution::reserveOutput(size_t bytes) { return outputBytes_.fetch_add(bytes) + bytes <= kPrintfLimit; }

void Execution::flushOutput() {
  if (outputBytes_.load() == 0) return;
  std::multimap<uint64_t, std::string> lines;
  const Size3 groups = range_.groupCount();
  for (const std::unique_ptr<Worker>& worker : workers_) {
    if (!worker) continue;
    for (Printed& printed : worker->printed()) {
      Size3 id = range_.workItem(idAtIndex(printed.group, groups), printed.item).global;
      for (size_t d = 0; d < 3; ++d) id[d] -= range_.offset[d];
      lines.emplace(linearIndex(id, range_.global), std::move(printed.text));
    }
    worker->printed().clear();
  }

  std::string output;
  for (const auto& [item, text] : lines) output += text;
  std::fwrite(output.data(), 1, output.size(), stdout);
  std::fflush(stdout);
  if (outputBytes_.exchange(0) > kPrintfLimit) {
    printWarning("kernel '" + kernel_->info->name + "' printed more than a launch's limit of 64 MiB; the rest is lost");
  }
}

LaunchResult Execution::finish() {
  flushOutput();
  LaunchResult result{.abandoned = interrupted()};
  if (!kernel_->options.checked) assumeWritten(launch_.arguments);
  std::vector<Finding> findings;
  if (checks_) findings = checks_->finish(workerChecks(), result);
  if (Watch::isProcessEnding()) {
    std::erase_if(findings, [](const Finding& finding) { return finding.kind == FindingKind::Hang; });
  }
  if (std::optional<Finding> trap = firstTrap_.finding(launch_)) {
    findings.push_back(std::move(*trap));
    result.abandoned = true;
  }
  for (const Finding& finding : findings) {
    withdrawPreview(finding);
    report(finding);
  }
  earlyFindings_.withdraw();
  return result;
}

}  // namespace clscope::runtime
