// The program sees only the platforms that --platform names.

#include <CL/cl_ext.h>

#include <algorithm>

#include "recorder/layer.h"
#include "recording/emulator.h"

namespace clscope::recorder {
namespace {

const std::vector<cl_platform_id>& chosenPlatforms() {
  static const auto& platforms = *new std::vector([] {
    const std::string name = plan().isOnEmulator ? recording::kEmulatorName : manifest().platform;
    try {
      return recording::platformsNamed(next, name);
    } catch (const std::exception&) {
      attempt([] { throw; });
      return std::vector<cl_platform_id>();
    }
  }());
  return platforms;
}

cl_int getPlatformIds(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  if (platforms != nullptr ? capacity == 0 : count == nullptr) return CL_INVALID_VALUE;
  const std::vector<cl_platform_id>& chosen = chosenPlatforms();
  if (platforms != nullptr) std::copy_n(chosen.begin(), std::min<size_t>(capacity, chosen.size()), platforms);
  if (count != nullptr) *count = chosen.size();
  return chosen.empty() ? CL_PLATFORM_NOT_FOUND_KHR : CL_SUCCESS;
}

cl_platform_id orChosen(cl_platform_id platform) {
  return platform != nullptr || chosenPlatforms().empty() ? platform : chosenPlatforms().front();
}

cl_context createContextFromType(const cl_context_properties* given, auto... rest) {
  std::vector<cl_context_properties> properties;
  for (const cl_context_properties* pair = given; pair != nullptr && pair[0] != 0; pair += 2) {
    if (pair[0] == CL_CONTEXT_PLATFORM) return next.clCreateContextFromType(given, rest...);
    properties.insert(properties.end(), pair, pair + 2);
  }
  const auto platform = reinterpret_cast<cl_context_properties>(orChosen(nullptr));
  properties.insert(properties.end(), {CL_CONTEXT_PLATFORM, platform, 0});
  return next.clCreateContextFromType(properties.data(), rest...);
}

}  // namespace

void addPlatformHooks(cl_icd_dispatch& hooks) {
  hooks.clGetPlatformIDs = getPlatformIds;
  hooks.clGetPlatformInfo = [](cl_platform_id platform, auto... rest) {
    return next.clGetPlatformInfo(orChosen(platform), rest...);
  };
  hooks.clGetDeviceIDs = [](cl_platform_id platform, auto... rest) {
    return next.clGetDeviceIDs(orChosen(platform), rest...);
  };
  hooks.clCreateContextFromType = createContextFromType;
}

}  // namespace clscope::recorder
