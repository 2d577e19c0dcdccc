#pragma once

#include <string>

namespace clscope {

inline constexpr const char* kDeviceLibrary = "libclscope.so";
inline constexpr const char* kLayerLibrary = "libclscope_layer.so";

/// The path of a library that was built or installed with this code. Throws std::runtime_error if it is missing.
std::string installedLibrary(const char* name);

}  // namespace clscope
