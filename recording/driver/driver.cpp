#include "recording/driver/driver.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "recording/driver/call_names.h"
#include "support/error_names.h"

namespace clscope::recording {

DriverError::DriverError(std::string_view step, cl_int errorCode)
    : std::runtime_error(fmt::format("{} failed with {}", step, errorName(errorCode))), code(errorCode) {}

cl_int awaitStatus(const cl_icd_dispatch& cl, cl_event event) {
  const cl_int waited = cl.clWaitForEvents(1, &event);
  const auto status = query<cl_int>(cl.clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
  return status < 0 ? status : waited;
}

std::vector<cl_platform_id> allPlatforms(const cl_icd_dispatch& cl) {
  cl_uint count = 0;
  if (cl.clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_platform_id> platforms(count);
  check(cl.clGetPlatformIDs(count, platforms.data(), nullptr), "listing the platforms");
  return platforms;
}

std::vector<cl_device_id> devicesOf(const cl_icd_dispatch& cl, cl_platform_id platform) {
  cl_uint count = 0;
  if (cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_device_id> devices(count);
  check(cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr), "listing the devices");
  return devices;
}

std::vector<cl_platform_id> platformsNamed(const cl_icd_dispatch& cl, const std::string& name) {
  const std::vector<cl_platform_id> all = allPlatforms(cl);
  for (const cl_platform_info info : {CL_PLATFORM_NAME, CL_PLATFORM_VENDOR, CL_PLATFORM_VERSION}) {
    std::vector<cl_platform_id> matches;
    std::ranges::copy_if(all, std::back_inserter(matches), [&](cl_platform_id platform) {
      return strcasestr(queryText(cl.clGetPlatformInfo, platform, info).c_str(), name.c_str()) != nullptr;
    });
    if (!matches.empty()) return matches;
  }
  std::string names;
  for (cl_platform_id platform : all) {
    names +=
        fmt::format("{}'{}'", names.empty() ? "" : ", ", queryText(cl.clGetPlatformInfo, platform, CL_PLATFORM_NAME));
  }
  throw std::runtime_error(fmt::format("--platform: no platform matches '{}'; the OpenCL loader lists {}", name,
                                       all.empty() ? "none (see 'clscope doctor')" : names));
}

cl_icd_dispatch loaderCalls(const std::string& library) {
  void* loader = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (loader == nullptr) throw std::runtime_error(dlerror());
  cl_icd_dispatch cl{};
#define CLSCOPE_FIND(name) cl.name = reinterpret_cast<decltype(cl.name)>(dlsym(loader, #name));
  CLSCOPE_EACH_CALL(CLSCOPE_FIND)
#undef CLSCOPE_FIND
  return cl;
}

}  // namespace clscope::recording
