#include "recorder/layer.h"

#include <fmt/core.h>

#include "recording/driver/traced_calls.h"
#include "recording/emulator.h"
#include "recording/format/decoder.h"
#include "support/fork_safe_mutex.h"
#include "support/terminal.h"
#include "support/trace.h"

namespace clscope::recorder {

cl_icd_dispatch next;

recording::RunPlan& plan() {
  static recording::RunPlan& mapped = recording::RunPlan::open();
  return mapped;
}

const recording::Manifest& manifest() {
  static const auto& read = *new recording::Manifest(readManifest(recording::Folder(plan().folder.data())));
  return read;
}

cl_icd_dispatch startLayer() {
  plan().hasLayer = true;
  manifest();
  if (plan().isOnEmulator) recording::emulator().zeroNewMemory();
  cl_icd_dispatch hooks = next;
  for (const auto add : {addPlatformHooks, addMemoryHooks, addWriteHooks, addProgramHooks, addKernelHooks,
                         addEventHooks, addLaunchHooks}) {
    add(hooks);
  }
  return isTracing() ? recording::tracedCalls(hooks) : hooks;
}

std::unique_lock<std::mutex> lockState() {
  static ForkSafeMutex& mutex = *new ForkSafeMutex;
  return std::unique_lock<std::mutex>(mutex);
}

bool attempt(const std::function<void()>& work) noexcept {
  if (plan().hasFailed) return false;
  try {
    plan().isOnEmulator ? recording::emulator().runUnchecked(work) : work();
    return true;
  } catch (const std::exception& error) {
    if (!plan().hasFailed.exchange(true))
      printError(fmt::format("{}{}", error.what(), plan().recorded != 0 ? "; the recording ends here" : ""));
    return false;
  }
}

}  // namespace clscope::recorder
