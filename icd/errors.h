// How an entry point refuses a call.
#pragma once

#include <CL/cl.h>
#include <fmt/core.h>

#include <span>
#include <string>

namespace clscope::runtime {
struct Handle;
}

namespace clscope::icd {

/// Ends a call with an error code. Unless the message is empty, it is reported as a misuse of the API.
struct ApiError {
  cl_int code;
  std::string message;
  std::string hint;
  const runtime::Handle* releasedHandle = nullptr;  ///< The finding shows where it was made and released.
  bool followsFromEarlier = false;                  ///< An earlier refusal caused it, so it is no finding of its own.
};

[[noreturn]] void refuseFormatted(cl_int code, fmt::string_view reason, fmt::format_args values);

template <class... Values>
[[noreturn]] void refuse(cl_int code, fmt::format_string<const Values&...> reason, const Values&... values) {
  refuseFormatted(code, reason, fmt::make_format_args(values...));
}

template <class... Values>
void require(bool condition, cl_int code, fmt::format_string<const Values&...> reason, const Values&... values) {
  if (!condition) refuseFormatted(code, reason, fmt::make_format_args(values...));
}

/// For errors that correct programs meet, such as a failed build or the answer to a probe. They are no finding.
[[noreturn]] void failQuietly(cl_int code);

void requireNotNull(const void* pointer, const char* parameter);

/// A count and an array must both be given, or neither.
void requireList(cl_uint count, const auto* list, const char* parameter, cl_int code = CL_INVALID_VALUE) {
  require(list != nullptr || count == 0, code, "{} is NULL, but its count is {}", parameter, count);
  require(list == nullptr || count != 0, code, "{} is not NULL, but its count is 0", parameter);
}

void requireCallbackForData(bool hasCallback, const void* userData);
/// Refuses a call that is newer than the device's version. `version` is 200 for OpenCL 2.0.
void requireVersion(unsigned version);

/// Notes a live handle that this thread's call was given, or null when a call begins. If the call fails, the error
/// callback of that object's context hears why.
void noteHandleOfCall(const runtime::Handle* handle) noexcept;

/// Notes where this thread's call is to put its event.
void noteEventOfCall(const cl_event* place) noexcept;
/// Whether one of the last few calls that this thread had refused was to put its event in this list.
bool lacksEventOfRefusedCall(std::span<const cl_event> list);

/// Reports the exception that is being handled, and returns its error code.
cl_int handleFailure(const char* call) noexcept;

/// The one place where an exception becomes an error code.
cl_int guarded(const char* call, const auto& body) noexcept {
  noteHandleOfCall(nullptr);
  try {
    body();
    return CL_SUCCESS;
  } catch (...) {
    return handleFailure(call);
  }
}

/// For calls that return a handle or a pointer, which is null after an error.
auto guardedCreate(const char* call, cl_int* errorCode, const auto& body) noexcept {
  decltype(body()) result = nullptr;
  const cl_int code = guarded(call, [&] { result = body(); });
  if (errorCode != nullptr) *errorCode = code;
  return result;
}

}  // namespace clscope::icd
