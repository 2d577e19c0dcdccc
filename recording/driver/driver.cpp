#include "recording/driver/driver.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cctype>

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

bool containsCaseBlind(std::string_view text, std::string_view part) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  return !std::ranges::search(text, part, {}, lower, lower).empty();
}

std::vector<cl_platform_id> platformsNamed(const cl_icd_dispatch& cl, const std::string& name) {
  cl_uint count = 0;
  if (cl.clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS) count = 0;
  std::vector<cl_platform_id> all(count);
  if (count != 0) check(cl.clGetPlatformIDs(count, all.data(), nullptr), "listing the platforms");

  for (const cl_platform_info info : {CL_PLATFORM_NAME, CL_PLATFORM_VENDOR, CL_PLATFORM_VERSION}) {
    std::vector<cl_platform_id> matches;
    std::ranges::copy_if(all, std::back_inserter(matches), [&](cl_platform_id platform) {
      return containsCaseBlind(queryText(cl.clGetPlatformInfo, platform, info), name);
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

cl_icd_dispatch loaderCalls() {
  void* loader = dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (loader == nullptr) throw std::runtime_error(dlerror());
  cl_icd_dispatch cl{};
#define CLSCOPE_FIND(name) cl.name = reinterpret_cast<decltype(cl.name)>(dlsym(loader, #name));
  CLSCOPE_EACH_CALL(CLSCOPE_FIND)
#undef CLSCOPE_FIND
  return cl;
}

}  // namespace clscope::recording
