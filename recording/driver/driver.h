// Helpers for calling any OpenCL driver through a dispatch table.
#pragma once

#include <CL/cl_icd.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace clscope::recording {

inline constexpr const char* kLoaderName = "libOpenCL.so.1";

class DriverError : public std::runtime_error {
 public:
  DriverError(std::string_view step, cl_int errorCode);

  cl_int code;
};

/// `step` completes "... failed".
inline void check(cl_int code, std::string_view step) {
  if (code != CL_SUCCESS) throw DriverError(step, code);
}

/// Calls a function whose last parameter takes an error code.
auto create(std::string_view step, auto function, auto... arguments) {
  cl_int code = CL_SUCCESS;
  auto result = function(arguments..., &code);
  check(code, step);
  return result;
}

/// The answer of a clGet*Info function; zero if there is none.
template <class T>
T query(auto function, auto... subject) {
  T value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a handle.
  return function(subject..., sizeof value, static_cast<void*>(&value), nullptr) == CL_SUCCESS ? value : T{};
}

template <class T>
std::vector<T> queryList(auto function, auto... subject) {
  size_t bytes = 0;
  if (function(subject..., 0, nullptr, &bytes) != CL_SUCCESS || bytes == 0) return {};
  std::vector<T> values(bytes / sizeof(T));  // NOLINT(bugprone-sizeof-expression)
  if (function(subject..., bytes, static_cast<void*>(values.data()), nullptr) != CL_SUCCESS) return {};
  return values;
}

std::string queryText(auto function, auto... subject) {
  std::vector<char> text = queryList<char>(function, subject...);
  text.push_back('\0');
  return text.data();
}

/// Waits for an event, and gives the status that it ends with.
cl_int awaitStatus(const cl_icd_dispatch& cl, cl_event event);

/// OpenCL takes NULL for empty text.
inline std::string textOrEmpty(const char* text) { return text != nullptr ? text : ""; }

std::vector<cl_platform_id> allPlatforms(const cl_icd_dispatch& cl);
std::vector<cl_device_id> devicesOf(const cl_icd_dispatch& cl, cl_platform_id platform);

/// The platforms whose name holds `name`, or else those whose vendor or version does. Throws std::runtime_error,
/// listing the platforms, if there is none.
std::vector<cl_platform_id> platformsNamed(const cl_icd_dispatch& cl, const std::string& name);

/// The calls that a loader exports; the other slots are null. Throws std::runtime_error if it cannot be opened.
cl_icd_dispatch loaderCalls(const std::string& library = kLoaderName);

}  // namespace clscope::recording
