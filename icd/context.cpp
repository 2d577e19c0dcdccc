#include <bit>

#include "debugger/debugger.h"
#include "icd/identity.h"
#include "icd/info.h"
#include "runtime/findings/reports.h"
#include "support/text.h"

namespace clscope::icd {
namespace {

using ErrorCallback = void (*)(const char*, const void*, size_t, void*);

constexpr auto kContextInfo = std::to_array<InfoRow<Context>>({
    infoRow<cl_uint, &Context::referenceCount>(CL_CONTEXT_REFERENCE_COUNT),
    infoRow<cl_uint, 1>(CL_CONTEXT_NUM_DEVICES),
    infoRow<cl_device_id, kDevice>(CL_CONTEXT_DEVICES),
    infoRow<std::vector<cl_context_properties>, &Context::properties>(CL_CONTEXT_PROPERTIES),
});

void checkProperty(cl_context_properties name, cl_context_properties value) {
  if (name == CL_CONTEXT_PLATFORM) {
    unwrap<Platform>(std::bit_cast<cl_platform_id>(value), "the value of CL_CONTEXT_PLATFORM");
    return;
  }
  require(name == CL_CONTEXT_INTEROP_USER_SYNC, CL_INVALID_PROPERTY, "{:#x} is not a context property of this platform",
          name);
  require(value == CL_TRUE || value == CL_FALSE, CL_INVALID_PROPERTY,
          "the value of CL_CONTEXT_INTEROP_USER_SYNC is {}, not a cl_bool", value);
}

std::shared_ptr<Context> newContext(const cl_context_properties* properties, ErrorCallback callback, void* userData) {
  requireCallbackForData(callback != nullptr, userData);
  runtime::openReports();
  runtime::installDebugger(debugger::instance());
  Context::ErrorCallback onError;
  if (callback != nullptr)
    onError = [=](const std::string& text) { callback(printable(text).c_str(), nullptr, 0, userData); };
  return std::make_shared<Context>(readProperties(properties, CL_INVALID_PROPERTY, checkProperty), std::move(onError));
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint deviceCount, const cl_device_id* devices,
                           ErrorCallback callback, void* userData, cl_int* errorCode) {
  return guardedCreate(__func__, errorCode, [&] {
    const auto context = newContext(properties, callback, userData);
    require(devices != nullptr, CL_INVALID_VALUE, "devices is NULL");
    requireDeviceList(deviceCount, devices);
    return publish(context);
  });
}

cl_context clCreateContextFromType(const cl_context_properties* properties, cl_device_type type, ErrorCallback callback,
                                   void* userData, cl_int* errorCode) {
  return guardedCreate(__func__, errorCode, [&] {
    const auto context = newContext(properties, callback, userData);
    requireDeviceOfType(type);
    return publish(context);
  });
}

cl_int clRetainContext(cl_context context) { return retainHandle(__func__, context, Context::kType); }

cl_int clReleaseContext(cl_context context) { return releaseHandle(__func__, context, Context::kType); }

cl_int clGetContextInfo(cl_context context, cl_context_info name, size_t capacity, void* value, size_t* size) {
  return guarded(
      __func__, [&] { answerQuery(kContextInfo, unwrap<Context>(context, "context"), name, {capacity, value, size}); });
}

cl_int clSetContextDestructorCallback(cl_context handle, void (*callback)(cl_context, void*), void* userData) {
  return guarded(__func__, [&] {
    requireVersion(300);
    Context& context = unwrap<Context>(handle, "context");
    require(callback != nullptr, CL_INVALID_VALUE, "pfn_notify is NULL");
    context.onDestruction([=] { callback(handle, userData); });
  });
}

}  // namespace

void addContextCalls(cl_icd_dispatch& table) {
  table.clCreateContext = clCreateContext;
  table.clCreateContextFromType = clCreateContextFromType;
  table.clRetainContext = clRetainContext;
  table.clReleaseContext = clReleaseContext;
  table.clGetContextInfo = clGetContextInfo;
  table.clSetContextDestructorCallback = clSetContextDestructorCallback;
}

}  // namespace clscope::icd
