// Between the user's handles and the runtime's objects.
#pragma once

#include <tuple>

#include "icd/dispatch.h"
#include "icd/errors.h"
#include "runtime/objects/context.h"
#include "runtime/objects/device.h"

namespace clscope::icd {

using runtime::Context;
using runtime::Device;
using runtime::HostStack;
using runtime::ObjectType;
using runtime::Platform;

/// The API's type for a handle to a T.
template <class T>
using HandleOf = std::tuple_element_t<static_cast<size_t>(T::kType),
                                      std::tuple<cl_platform_id, cl_device_id, cl_context, cl_command_queue, cl_event,
                                                 cl_mem, cl_sampler, cl_program, cl_kernel>>;

/// Where the user's program is now. Empty in fast mode, which reports nothing.
HostStack callSite();

Platform& thePlatform();
Device& theDevice();

/// `code` replaces the type's usual error code, unless it is CL_SUCCESS.
runtime::Object& unwrapObject(const void* handle, ObjectType type, std::string_view parameter, cl_int code);

/// The live object behind a handle. Refuses null, released, wrongly typed and foreign handles.
template <class T>
T& unwrap(HandleOf<T> handle, std::string_view parameter, cl_int code = CL_SUCCESS) {
  return static_cast<T&>(unwrapObject(handle, T::kType, parameter, code));
}

template <class T>
HandleOf<T> handleOf(const T* object) {
  return object != nullptr ? reinterpret_cast<HandleOf<T>>(object->handle()) : nullptr;
}

template <class T>
HandleOf<T> handleOf(const T& object) {
  return handleOf(&object);
}

/// Gives a new object to the user.
template <class T>
HandleOf<T> publish(const std::shared_ptr<T>& object, HostStack createdAt = callSite()) {
  return reinterpret_cast<HandleOf<T>>(object->publish(&dispatchTable(), std::move(createdAt)));
}

/// The bodies of the clRetain and clRelease calls.
cl_int retainHandle(const char* call, const void* handle, ObjectType type);
cl_int releaseHandle(const char* call, const void* handle, ObjectType type);

void requireSameContext(const runtime::ContextObject& object, const Context& context, std::string_view parameter);
/// For an optional list of devices, which can only name ours.
void requireDeviceList(cl_uint count, const cl_device_id* devices);
/// NULL stands for the only one.
void requireDeviceOrNull(cl_device_id device);

}  // namespace clscope::icd
