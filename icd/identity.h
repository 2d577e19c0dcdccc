// What the platform and the device both say about themselves.
#pragma once

#include <CL/cl.h>

#include <string>
#include <vector>

namespace clscope::icd {

inline constexpr const char* kVendor = "clscope";
inline constexpr const char* kProfile = "FULL_PROFILE";

/// "OpenCL 3.0 clscope 0.1.0"
std::string versionText();
cl_version numericVersion();

cl_name_version nameAndVersion(std::string_view name, unsigned major, unsigned minor);
std::string joinNames(const std::vector<cl_name_version>& items);

cl_device_type deviceType();
/// Ends the call with CL_DEVICE_NOT_FOUND unless the device answers to this type.
void requireDeviceOfType(cl_device_type type);

}  // namespace clscope::icd
