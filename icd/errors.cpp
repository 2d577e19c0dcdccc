#include "icd/errors.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "runtime/findings/finding.h"
#include "runtime/launch/mode.h"
#include "runtime/objects/context.h"
#include "runtime/objects/handle.h"
#include "support/error_names.h"
#include "support/terminal.h"

namespace clscope::icd {
namespace {

thread_local const runtime::Handle* handleOfCall = nullptr;
thread_local const cl_event* eventOfCall = nullptr;
thread_local std::array<const cl_event*, 16> unfilledEvents{};

void noteUnfilledEvent() {
  if (eventOfCall == nullptr || std::ranges::count(unfilledEvents, eventOfCall) != 0) return;
  std::shift_right(unfilledEvents.begin(), unfilledEvents.end(), 1);
  unfilledEvents.front() = eventOfCall;
}

void notifyContext(const std::string& message) {
  const runtime::Object* object = handleOfCall != nullptr ? handleOfCall->object.load() : nullptr;
  if (object == nullptr) return;
  const bool isContext = handleOfCall->type == runtime::ObjectType::Context;
  (isContext ? static_cast<const runtime::Context&>(*object)
             : static_cast<const runtime::ContextObject*>(object)->context())
      .notifyError(message);
}

void reportMisuse(const std::string& message, const ApiError& error) {
  runtime::Finding finding{
      .kind = FindingKind::ApiMisuse, .detail = errorName(error.code), .message = message, .hint = error.hint};
  finding.hostStack = runtime::HostStack::capture();
  finding.location = runtime::locate(finding.hostStack);
  if (error.releasedHandle != nullptr) {
    const runtime::HandleHistory history = runtime::historyOf(*error.releasedHandle);
    for (const auto& [what, stack] :
         {std::pair("created here", history.createdAt), {"released here", history.releasedAt}}) {
      const runtime::Location place = runtime::locate(stack);
      if (place.line != 0) finding.related.push_back({what, place});
    }
  }
  runtime::report(finding);
}

}  // namespace

void refuseFormatted(cl_int code, fmt::string_view reason, fmt::format_args values) {
  throw ApiError{code, fmt::vformat(reason, values)};
}

void failQuietly(cl_int code) { throw ApiError{code}; }

void requireNotNull(const void* pointer, const char* parameter) {
  require(pointer != nullptr, CL_INVALID_VALUE, "{} is NULL", parameter);
}

void requireCallbackForData(bool hasCallback, const void* userData) {
  require(hasCallback || userData == nullptr, CL_INVALID_VALUE, "pfn_notify is NULL, but user_data is not");
}

void requireVersion(unsigned version) {
  require(version <= settings().clVersion, CL_INVALID_OPERATION,
          "this call needs OpenCL {}.{}, but the device is OpenCL 1.2 (--cl-version)", version / 100,
          version / 10 % 10);
}

void noteHandleOfCall(const runtime::Handle* handle) noexcept {
  // The first handle of a call is the one that it acts on.
  if (handle == nullptr || handleOfCall == nullptr) handleOfCall = handle;
  if (handle == nullptr) eventOfCall = nullptr;
}

void noteEventOfCall(const cl_event* place) noexcept { eventOfCall = place; }

bool lacksEventOfRefusedCall(std::span<const cl_event> list) {
  return std::ranges::any_of(list,
                             [](const cl_event& entry) { return std::ranges::count(unfilledEvents, &entry) != 0; });
}

cl_int handleFailure(const char* call) noexcept {
  try {
    try {
      throw;
    } catch (const ApiError& error) {
      if (error.message.empty()) return error.code;
      const std::string message = fmt::format("{}: {} ({})", call, error.message, errorName(error.code));
      noteUnfilledEvent();
      if (runtime::currentMode() != Mode::Fast && !error.followsFromEarlier) reportMisuse(message, error);
      notifyContext(message);
      return error.code;
    } catch (const std::bad_alloc&) {
      return CL_OUT_OF_HOST_MEMORY;
    } catch (const std::exception& error) {
      printError(fmt::format("{} failed: {}", call, error.what()));
      return CL_INVALID_OPERATION;
    }
  } catch (...) {
    return CL_OUT_OF_HOST_MEMORY;
  }
}

}  // namespace clscope::icd
