#include "recorder/injection.h"

#include <fmt/core.h>

#include <algorithm>

#include "recorder/journal.h"
#include "recorder/layer.h"
#include "recording/compare/difference.h"
#include "recording/recording.h"
#include "support/terminal.h"

namespace clscope::recorder {
namespace {

using recording::Launch;

bool isCounterpart(const Launch& good, const Launch& launch) {
  return good.succeeded() && good.kernel == launch.kernel &&
         std::ranges::equal(good.memory, launch.memory, &recording::Memory::hasShapeOf);
}

}  // namespace

void injectOutputs(const Launch& launch, std::span<const Tracked> reached, recording::Transfers& transfers,
                   recording::Result& result) {
  if (plan().injectedFolder.front() == '\0') return;
  static const auto& source = *new recording::Recording(plan().injectedFolder.data());
  if (!source.manifest().selection.chooses(launch.number, launch.kernel)) return;
  const Launch* good = source.find(launch.number);
  if (good == nullptr || !isCounterpart(*good, launch)) {
    static std::once_flag warned;
    std::call_once(
        warned, printWarning,
        fmt::format("--inject: {} is left alone: {} holds no finished launch of that number, kernel and memory",
                    launchTitle(launch), source.path()));
    return;
  }

  std::vector<void*> blocks;
  for (const Tracked& memory : reached) blocks.push_back(memory->device.svm);
  for (size_t index = 0; index < reached.size(); ++index) {
    const recording::Snapshot& wanted = good->result->after[index];
    const bool wasWritten = wanted != good->memory[index].before || result.after[index] != launch.memory[index].before;
    if (!wasWritten || wanted == result.after[index]) continue;
    recording::PortableBytes bytes = source.load(*good, index, wanted);
    result.after[index] = keepContents(bytes.bytes, bytes.pointers);
    transfers.write(reached[index]->device, 0, restorePointers(std::move(bytes), blocks));
  }
  result.isInjected = true;
  ++plan().injected;
}

}  // namespace clscope::recorder
