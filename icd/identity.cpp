#include "icd/identity.h"

#include <stdexcept>

#include "compiler/target.h"
#include "icd/errors.h"
#include "support/settings.h"
#include "support/terminal.h"

namespace clscope::icd {
namespace {

/// Says once what is wrong. Only the compiler can judge the name of a processor.
bool areSettingsValid() {
  static const bool valid = [] {
    try {
      if (!settings().targetCpu.empty()) compiler::target();
      return settings().valid;
    } catch (const std::runtime_error& error) {
      printError(error.what());
      return false;
    }
  }();
  return valid;
}

}  // namespace

std::string versionText() {
  const cl_version version = numericVersion();
  return fmt::format("OpenCL {}.{} clscope {}", CL_VERSION_MAJOR(version), CL_VERSION_MINOR(version), CLSCOPE_VERSION);
}

cl_version numericVersion() { return CL_MAKE_VERSION(settings().clVersion / 100, settings().clVersion / 10 % 10, 0); }

cl_name_version nameAndVersion(std::string_view name, unsigned major, unsigned minor) {
  cl_name_version item{.version = CL_MAKE_VERSION(major, minor, 0)};
  name.copy(item.name, sizeof item.name - 1);
  return item;
}

std::string joinNames(const std::vector<cl_name_version>& items) {
  std::string names;
  for (const cl_name_version& item : items) names.append(names.empty() ? "" : " ").append(item.name);
  return names;
}

cl_device_type deviceType() {
  return settings().deviceType == DeviceType::Gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
}

void requireDeviceOfType(cl_device_type type) {
  constexpr cl_device_type kKnownTypes = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                         CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  require((type & kKnownTypes) != 0, CL_INVALID_DEVICE_TYPE, "device_type is {:#x}, which names no type", type);
  // The launcher hides every other platform, so a program that asks for a GPU has nowhere else to go.
  const bool matches = settings().underLauncher || (type & (deviceType() | CL_DEVICE_TYPE_DEFAULT)) != 0;
  if (!matches || !areSettingsValid()) failQuietly(CL_DEVICE_NOT_FOUND);
}

}  // namespace clscope::icd
