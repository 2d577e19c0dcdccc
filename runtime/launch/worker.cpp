#include "runtime/launch/worker.h"

#include "compiler/jit/jit.h"
#include "runtime/checks/launch_checks.h"
#include "runtime/launch/execution.h"
#include "support/per_thread.h"

namespace clscope::runtime {

Worker::Worker(Execution& execution)
    : execution_(execution),
      groupBlock_(execution.kernel().layout.groupBytes),
      stops_(execution.kernel().barriers.empty() ? 0 : volume(execution.range().local)) {
  const uint32_t localBytes = execution.launchBlock().localMemoryBytes;
  if (localBytes != 0) localMemory_ = Block(localBytes + 2 * compiler::kLocalMemorySlack);
  frame_ = {.launch = &execution.launchBlock(),
            .group = &groupBlock(),
            .localMemory = localBytes == 0 ? nullptr : localMemory_.data() + compiler::kLocalMemorySlack,
            .stops = stops_.data()};
  groupBlock().worker = reinterpret_cast<uintptr_t>(this);
  if (LaunchChecks* checks = execution.checks()) {
    checks_ = std::make_unique<WorkerChecks>(*checks, groupBlock(), localMemory());
  }
}

Worker::~Worker() = default;

void Worker::runGroups(const compiler::CompiledKernel& code, uint64_t begin, uint64_t end) {
  constexpr size_t kMostKeptBytes = size_t{16} << 20;
  struct KeptScratch : Block {};
  Block& kept = perThread<KeptScratch>();
  Block large;
  Block& scratch = code.scratchBytes() > kMostKeptBytes ? large : kept;
  if (scratch.size() < code.scratchBytes()) scratch = Block(code.scratchBytes());
  setPrivateMemory(scratch.bytes());
  const uint64_t* counts = frame_.launch->groupCount;
  Size3 id = idAtIndex(begin, {counts[0], counts[1], counts[2]});
  for (uint64_t index = begin; index < end && !execution_.interrupted(); ++index) {
    enterGroup(index, id);
    endGroup(code.runGroup(frame_, scratch.data()));
    for (size_t d = 0; d < 3 && ++id[d] == counts[d]; ++d) id[d] = 0;
  }
}

void Worker::beginGroup(uint64_t linearId) {
  enterGroup(linearId, idAtIndex(linearId, execution_.range().groupCount()));
}

void Worker::enterGroup(uint64_t linearId, const Size3& id) {
  const NDRange& range = execution_.range();
  abi::GroupHeader& group = groupBlock();
  groupIndex_ = linearId;
  for (size_t d = 0; d < 3; ++d) {
    group.id[d] = id[d];
    group.size[d] = static_cast<uint32_t>(range.groupSize(id[d], d));
  }
  if (checks_) checks_->beginGroup();
}

void Worker::endGroup(abi::GroupEnd end) {
  if (!checks_) return;
  const size_t known = end == abi::GroupEnd::Diverged ? checks_->problemCount() : 0;
  checks_->endGroup(end, std::span(stops_).first(stops_.empty() ? 0 : itemCount()));
  if (end == abi::GroupEnd::Diverged) execution_.earlyFindings().collect(*this, known);
}

void Worker::setPrivateMemory(std::span<const std::byte> memory) {
  groupBlock().privateBegin = reinterpret_cast<uintptr_t>(memory.data());
  groupBlock().privateEnd = groupBlock().privateBegin + memory.size();
}

Size3 Worker::groupId() const { return std::to_array(groupBlock().id); }

uint64_t Worker::itemCount() const {
  const uint32_t* size = groupBlock().size;
  return volume({size[0], size[1], size[2]});
}

std::span<std::byte> Worker::localMemory() const {
  return {static_cast<std::byte*>(frame_.localMemory), frame_.launch->localMemoryBytes};
}

}  // namespace clscope::runtime
