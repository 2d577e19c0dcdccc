#include "recorder/capture.h"

#include <fmt/core.h>

#include "recorder/events.h"
#include "recorder/injection.h"
#include "recorder/journal.h"
#include "recorder/layer.h"
#include "recorder/stacks.h"
#include "support/terminal.h"

namespace clscope::recorder {
namespace {

using recording::ArgumentKind;
using recording::Device;

std::shared_ptr<const Device> deviceOf(cl_command_queue queue) {
  static auto& known = *new std::unordered_map<cl_device_id, std::shared_ptr<const Device>>;
  auto* device = query<cl_device_id>(next.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
  if (const auto lock = lockState(); known.contains(device)) return known.at(device);

  const auto text = [&](cl_device_info name) { return queryText(next.clGetDeviceInfo, device, name); };
  auto* platform = query<cl_platform_id>(next.clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  auto described = std::make_shared<const Device>(Device{
      queryText(next.clGetPlatformInfo, platform, CL_PLATFORM_NAME), text(CL_DEVICE_NAME), text(CL_DEVICE_VERSION),
      text(CL_DRIVER_VERSION), query<cl_ulong>(next.clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE)});
  const auto lock = lockState();
  return known[device] = std::move(described);
}

uint64_t threadNumber() {
  static std::atomic<uint64_t> threads = 0;
  thread_local const uint64_t number = ++threads;
  return number;
}

void warnIfSourceIsHidden(const recording::Launch& launch) {
  static std::once_flag warned;
  if (launch.program->kind != recording::ProgramKind::Binary || manifest().hashesOnly) return;
  std::call_once(warned, printWarning,
                 fmt::format("kernel '{}' comes from a binary, so only this platform can replay it. If the program "
                             "keeps a cache of binaries, empty that and record again",
                             launch.kernel));
}

}  // namespace

bool tracesLaunches() { return isTracing() && !plan().isOnEmulator; }

Capture::Capture(recording::Launch launch, const KernelState& kernel)
    : launch_(std::move(launch)), build_(kernel.signature->build) {
  launch_.kernel = kernel.signature->name;
  for (size_t index = 0; index < kernel.bindings.size(); ++index) {
    const Declaration& declared = kernel.signature->declarations[index];
    recording::Argument& argument = launch_.arguments.emplace_back(kernel.bindings[index].argument);
    if (const Tracked memory = kernel.bindings[index].memory.lock()) {
      argument.memory = reach(memory, !declared.isReadOnly);
    } else if (argument.kind == ArgumentKind::Memory) {
      argument = {};
    }
    argument.name = declared.name;
    argument.type = declared.type;
  }
  for (const void* pointer : kernel.svmPointers) {
    if (const Tracked block = findSvm(pointer)) reach(block, true);
  }
}

uint64_t Capture::reach(const Tracked& memory, bool isOutput) {
  const auto [place, isNew] = places_.try_emplace(memory.get(), reached_.size());
  if (isNew) {
    reached_.push_back(memory);
    launch_.memory.push_back(memory->description);
  }
  launch_.memory[place->second].isOutput |= isOutput;
  return place->second;
}

/// Drivers let a kernel follow any pointer into an SVM block, declared or not, so the launch reaches all that it finds.
recording::SvmDirectory Capture::directory(bool mayGrow) {
  return {svmAddresses(), [this, mayGrow](uint64_t word) -> std::optional<recording::SvmPlace> {
            const auto* address = reinterpret_cast<const void*>(word);
            const Tracked block = findSvm(address);
            if (!block || (!mayGrow && !places_.contains(block.get()))) return std::nullopt;
            return recording::SvmPlace{reach(block, true), block->offsetOf(address)};
          }};
}

recording::Snapshot Capture::snapshot(recording::Transfers& transfers, size_t memory, bool mayGrow) {
  recording::Snapshot kept;
  recording::DeviceMemory device = reached_[memory]->device;
  // Behind a launch that is held back, the program goes on, and may map anything.
  device.mayBeMappedByOthers = mayCommandsWait() || wasMapped(*reached_[memory]);
  transfers.read(device, [&](std::string_view bytes) {
    const auto portable = abstractPointers(bytes, directory(mayGrow));
    kept = portable ? keepContents(portable->bytes, portable->pointers) : keepContents(bytes, {});
  });
  return kept;
}

void Capture::noteOrigin(cl_command_queue queue, const runtime::HostStack& stack) {
  launch_.thread = threadNumber();
  launch_.device = deviceOf(queue);
  launch_.program = build_->recorded();
  launch_.stack = recordedStack(stack);
  warnIfSourceIsHidden(launch_);
}

void Capture::recordInputs(cl_command_queue queue) {
  for (recording::Argument& argument : launch_.arguments) {
    if (argument.bytes.size() < sizeof(void*)) continue;
    if (auto portable = abstractPointers(argument.bytes, directory(true))) {
      argument.bytes = std::move(portable->bytes);
      argument.pointers = std::move(portable->pointers);
    }
  }
  recording::Transfers transfers(next, queue);
  for (size_t index = 0; index < reached_.size(); ++index) {
    recording::Snapshot before = snapshot(transfers, index, true);
    recording::Memory& memory = launch_.memory[index];
    memory.before = std::move(before);
    memory.createdAt = recordedStack(reached_[index]->createdAt);
    if (memory.parent) memory.parent->createdAt = recordedStack(reached_[index]->storage->createdAt);
  }
  noteLaunch(reached_, launch_.memory, true);
  writeEntry(launch_);
}

void Capture::recordResult(cl_command_queue queue, cl_int status) {
  recording::Result result{.launch = launch_.number, .status = status};
  recording::Transfers transfers(next, queue);
  try {
    while (status == CL_COMPLETE && result.after.size() < reached_.size()) {
      result.after.push_back(snapshot(transfers, result.after.size(), false));
    }
  } catch (const recording::DriverError& error) {
    // Some drivers report a kernel's fault only with the next command.
    result = {.launch = launch_.number, .status = error.code};
  }
  if (result.status == CL_COMPLETE) injectOutputs(launch_, reached_, transfers, result);
  writeEntry(result);
}

void Capture::recordRefusal(cl_int code) {
  writeEntry(recording::Result{.launch = launch_.number, .status = code, .isRefused = true});
}

void Capture::skip() { noteLaunch(reached_, launch_.memory, false); }

std::unique_ptr<TraceSpan> Capture::traceRun() const {
  if (!tracesLaunches()) return nullptr;
  return std::make_unique<TraceSpan>(launchEvent(launch_.number, launch_.kernel, launch_.global, launch_.local));
}

}  // namespace clscope::recorder
