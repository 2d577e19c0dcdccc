#include "tools/launcher/recordings/replayer.h"

#include <fmt/core.h>

#include <algorithm>

#include "recording/driver/driver.h"
#include "support/scope_exit.h"
#include "support/trace.h"

namespace clscope::launcher {

using recording::ArgumentKind;
using recording::check;
using recording::DeviceMemory;
using recording::Difference;
using recording::Launch;

Replayer::Replayer(const ReplayDevice& device, const recording::Recording& recording,
                   const std::vector<const Launch*>& launches, const std::string& scratchFolder, uint64_t ulps)
    : device_(device),
      recording_(recording),
      terms_{"the recording", "the replay", ulps},
      programs_(device, scratchFolder),
      memory_(device, recording, launches) {}

std::vector<Difference> Replayer::replay(const Launch& launch) {
  const ScopeExit finish([&] {
    samplers_.clear();
    memory_.finish(launch);
  });
  cl_kernel kernel = programs_.kernelFor(launch);
  const cl_int status = run(launch, kernel, memory_.restore(launch));
  if (status == CL_COMPLETE) memory_.countAsWriter(launch);
  return compare(launch, status);
}

void Replayer::setArguments(const Launch& launch, cl_kernel kernel, const std::vector<DeviceMemory>& views) {
  const cl_icd_dispatch& cl = device_.cl;
  std::vector<void*> blocks(views.size());
  std::ranges::transform(views, blocks.begin(), &DeviceMemory::svm);

  for (cl_uint index = 0; index < launch.arguments.size(); ++index) {
    const recording::Argument& argument = launch.arguments[index];
    const auto setHandle = [&](const void* handle) {
      return cl.clSetKernelArg(kernel, index, sizeof handle, static_cast<const void*>(&handle));
    };
    cl_int code = CL_SUCCESS;
    switch (argument.kind) {
      case ArgumentKind::Unknown:
        throw std::runtime_error(fmt::format("{} is of a kind that is not recorded", argumentName(launch, index)));
      case ArgumentKind::Null: code = setHandle(nullptr); break;
      case ArgumentKind::Local: code = cl.clSetKernelArg(kernel, index, argument.size, nullptr); break;
      case ArgumentKind::Value: {
        const std::string bytes = recording::restorePointers({argument.bytes, argument.pointers}, blocks);
        code = cl.clSetKernelArg(kernel, index, bytes.size(), bytes.data());
        break;
      }
      case ArgumentKind::Sampler: {
        const auto [normalized, addressing, filter] = *argument.sampler;
        cl_sampler sampler = recording::create("creating a sampler", cl.clCreateSampler, device_.context.get(),
                                               static_cast<cl_bool>(normalized), addressing, filter);
        code = setHandle(samplers_.emplace_back(sampler, cl.clReleaseSampler).get());
        break;
      }
      case ArgumentKind::Memory: {
        const DeviceMemory& view = views[argument.memory];
        code = view.svm == nullptr
                   ? setHandle(view.object)
                   : cl.clSetKernelArgSVMPointer(kernel, index, static_cast<char*>(view.svm) + argument.offset);
      }
    }
    if (code != CL_SUCCESS) throw recording::DriverError("setting " + argumentName(launch, index), code);
  }

  std::erase(blocks, nullptr);
  if (blocks.empty()) return;
  check(cl.clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, blocks.size() * sizeof(void*),
                               static_cast<const void*>(blocks.data())),
        "declaring its SVM blocks");
}

/// Returns the status that the launch's event ends with.
cl_int Replayer::run(const Launch& launch, cl_kernel kernel, const std::vector<DeviceMemory>& views) {
  const cl_icd_dispatch& cl = device_.cl;
  setArguments(launch, kernel, views);
  std::optional<TraceSpan> span;
  if (isTracing() && device_.emulator == nullptr)
    span.emplace(launchEvent(launch.number, launch.kernel, launch.global, launch.local));
  const auto orNull = [](const std::vector<size_t>& sizes) { return sizes.empty() ? nullptr : sizes.data(); };
  cl_event event = nullptr;
  check(cl.clEnqueueNDRangeKernel(device_.queue.get(), kernel, launch.global.size(), orNull(launch.offset),
                                  launch.global.data(), orNull(launch.local), 0, nullptr, &event),
        "the launch");
  const Owned<cl_event> owned(event, cl.clReleaseEvent);
  return recording::awaitStatus(cl, event);
}

std::vector<Difference> Replayer::compare(const Launch& launch, cl_int status) {
  if (status != CL_COMPLETE || !launch.succeeded()) {
    return compareOutcomes(launch.result, recording::Result{.status = status}, terms_);
  }
  std::vector<Difference> differences;
  for (size_t index = 0; index < launch.memory.size(); ++index) {
    const recording::Snapshot& expected = launch.result->after[index];
    const std::optional<recording::PortableBytes> found = memory_.readIfNot(launch, index, expected);
    if (!found) continue;
    const recording::PortableBytes recorded = recording_.load(launch, index, expected);
    if (recorded.bytes == found->bytes && recorded.pointers == found->pointers) continue;
    const auto difference = compareElements(subjects_.ofMemory(launch, index), recorded, *found, terms_);
    if (difference) differences.push_back(*difference);
  }
  return differences;
}

}  // namespace clscope::launcher
