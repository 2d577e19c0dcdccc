#include "recording/driver/traced_calls.h"

#include <fmt/format.h>

#include <tuple>

#include "recording/driver/call_names.h"
#include "recording/driver/driver.h"
#include "support/trace.h"

namespace clscope::recording {
namespace {

using Calls = cl_icd_dispatch;

Calls nextCalls;

template <auto Call, auto... Others>
constexpr bool kIsOneOf = ([] {
  if constexpr (std::is_same_v<decltype(Call), decltype(Others)>) return Call == Others;
  return false;
}() || ...);

/// The place among a call's arguments of the number of bytes that it moves; 0 for other calls.
template <auto Call>
constexpr size_t kSizePlace =
    kIsOneOf<Call, &Calls::clEnqueueReadBuffer, &Calls::clEnqueueWriteBuffer, &Calls::clEnqueueSVMMemcpy,
             &Calls::clEnqueueSVMMemFill, &Calls::clEnqueueSVMMap>
        ? 4
    : kIsOneOf<Call, &Calls::clEnqueueCopyBuffer, &Calls::clEnqueueFillBuffer, &Calls::clEnqueueMapBuffer> ? 5
                                                                                                           : 0;

/// The same for a region, in bytes or pixels.
template <auto Call>
constexpr size_t kRegionPlace =
    kIsOneOf<Call, &Calls::clEnqueueReadImage, &Calls::clEnqueueWriteImage, &Calls::clEnqueueFillImage,
             &Calls::clEnqueueCopyImageToBuffer>
        ? 4
    : kIsOneOf<Call, &Calls::clEnqueueReadBufferRect, &Calls::clEnqueueWriteBufferRect, &Calls::clEnqueueCopyBufferRect,
               &Calls::clEnqueueCopyImage, &Calls::clEnqueueCopyBufferToImage, &Calls::clEnqueueMapImage>
        ? 5
        : 0;

template <auto Call>
TraceEvent describeCall(const char* name, const auto& arguments) {
  if constexpr (kSizePlace<Call> != 0) {
    return {"transfer", name, {{"bytes", std::get<kSizePlace<Call>>(arguments)}}};
  } else if constexpr (kRegionPlace<Call> != 0) {
    const size_t* region = std::get<kRegionPlace<Call>>(arguments);
    return {"transfer", name, {{"region", fmt::to_string(fmt::join(region, region + (region ? 3 : 0), "x"))}}};
  } else if constexpr (kIsOneOf<Call, &Calls::clCreateBuffer, &Calls::clSVMAlloc>) {
    return {"api", name, {{"bytes", std::get<2>(arguments)}}};
  } else if constexpr (kIsOneOf<Call, &Calls::clCreateKernel>) {
    return {"api", name, {{"kernel", textOrEmpty(std::get<1>(arguments))}}};
  } else if constexpr (kIsOneOf<Call, &Calls::clSetKernelArg, &Calls::clSetKernelArgSVMPointer>) {
    return {"api", name, {{"index", uint64_t{std::get<1>(arguments)}}}};
  } else if constexpr (kIsOneOf<Call, &Calls::clBuildProgram, &Calls::clCompileProgram, &Calls::clLinkProgram>) {
    return {"api", name, {{"options", textOrEmpty(std::get<3>(arguments))}}};
  } else {
    return {"api", name, {}};
  }
}

template <auto Call>
struct Traced;

template <class Value, class... Arguments, Value (*Calls::*Call)(Arguments...)>
struct Traced<Call> {
  static inline const char* name = nullptr;

  static Value call(Arguments... given) {
    std::tuple<Arguments...> arguments(given...);
    TraceSpan span(describeCall<Call>(name, arguments));
    if constexpr (std::is_same_v<Value, cl_int>) {
      const cl_int code = std::apply(nextCalls.*Call, arguments);
      if (code != CL_SUCCESS) span.fail(code);
      return code;
    } else if constexpr ((std::is_same_v<Arguments, cl_int*> || ...)) {
      cl_int code = CL_SUCCESS;
      cl_int*& place = std::get<sizeof...(Arguments) - 1>(arguments);
      if (place == nullptr) place = &code;
      Value value = std::apply(nextCalls.*Call, arguments);
      if (*place != CL_SUCCESS) span.fail(*place);
      return value;
    } else {
      return std::apply(nextCalls.*Call, arguments);
    }
  }
};

template <auto Call>
void trace(Calls& calls, const char* name) {
  Traced<Call>::name = name;
  if (calls.*Call != nullptr) calls.*Call = Traced<Call>::call;
}

}  // namespace

cl_icd_dispatch tracedCalls(const cl_icd_dispatch& next) {
  Calls calls = nextCalls = next;
#define CLSCOPE_TRACE(name) trace<&Calls::name>(calls, #name);
  CLSCOPE_EACH_CALL(CLSCOPE_TRACE)
#undef CLSCOPE_TRACE
  return calls;
}

}  // namespace clscope::recording
