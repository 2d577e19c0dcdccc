#include "tools/launcher/recordings/replay_device.h"

#include <algorithm>

#include "recording/driver/driver.h"
#include "recording/driver/traced_calls.h"
#include "support/trace.h"

namespace clscope::launcher {
namespace {

using recording::create;
using recording::queryText;

cl_icd_dispatch otherCalls() {
  return isTracing() ? recording::tracedCalls(recording::loaderCalls()) : recording::loaderCalls();
}

/// The one with the recorded name, or else the first.
cl_device_id chooseDevice(const cl_icd_dispatch& cl, const std::vector<cl_platform_id>& platforms,
                          const std::string& name) {
  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : platforms)
    std::ranges::copy(recording::devicesOf(cl, platform), std::back_inserter(devices));
  if (devices.empty()) throw std::runtime_error("the platform has no device");
  for (cl_device_id device : devices) {
    if (queryText(cl.clGetDeviceInfo, device, CL_DEVICE_NAME) == name) return device;
  }
  return devices.front();
}

}  // namespace

ReplayDevice::ReplayDevice(const std::string& platform, const recording::Device& recorded)
    : emulator(platform.empty() ? &recording::emulator() : nullptr),
      cl(emulator != nullptr ? emulator->calls() : otherCalls()),
      id(chooseDevice(cl,
                      emulator != nullptr ? std::vector{emulator->platform()} : recording::platformsNamed(cl, platform),
                      recorded.name)),
      name(queryText(cl.clGetDeviceInfo, id, CL_DEVICE_NAME)),
      context(create("creating a context", cl.clCreateContext, nullptr, 1, &id, nullptr, nullptr), cl.clReleaseContext),
      queue(create("creating a queue", cl.clCreateCommandQueue, context.get(), id, 0), cl.clReleaseCommandQueue) {
  if (emulator != nullptr) emulator->zeroNewMemory();
}

void ReplayDevice::standIn(const recording::Launch& launch,
                           const std::shared_ptr<const recording::Stack>& stack) const {
  if (emulator != nullptr) emulator->standIn(launch, stack);
}

}  // namespace clscope::launcher
