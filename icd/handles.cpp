#include "icd/handles.h"

#include <array>

#include "runtime/launch/mode.h"
#include "runtime/objects/handle.h"

namespace clscope::icd {
namespace {

cl_int invalidHandleCode(ObjectType type) {
  constexpr std::array kCodes{CL_INVALID_PLATFORM,      CL_INVALID_DEVICE,  CL_INVALID_CONTEXT,
                              CL_INVALID_COMMAND_QUEUE, CL_INVALID_EVENT,   CL_INVALID_MEM_OBJECT,
                              CL_INVALID_SAMPLER,       CL_INVALID_PROGRAM, CL_INVALID_KERNEL};
  return kCodes.at(static_cast<size_t>(type));
}

[[noreturn]] void refuseHandle(const void* address, ObjectType type, std::string_view parameter, cl_int code) {
  const char* wanted = runtime::handleTypeName(type);
  const runtime::Handle* handle = runtime::findHandle(address);
  if (address == nullptr) refuse(code, "{} is NULL, not a {}", parameter, wanted);
  if (handle == nullptr) refuse(code, "{} is not a {} of this platform", parameter, wanted);
  if (handle->type != type) refuse(code, "{} is a {}, not a {}", parameter, handleTypeName(handle->type), wanted);
  throw ApiError{code, fmt::format("{} is a {} that has been released", parameter, wanted), {}, handle};
}

template <class T>
T& newRootObject() {
  const auto object = std::make_shared<T>();
  publish(object, {});
  return *object;
}

}  // namespace

HostStack callSite() { return runtime::currentMode() == Mode::Fast ? HostStack() : HostStack::capture(); }

Platform& thePlatform() {
  static auto& platform = newRootObject<Platform>();
  return platform;
}

Device& theDevice() {
  static auto& device = newRootObject<Device>();
  return device;
}

runtime::Object& unwrapObject(const void* handle, ObjectType type, std::string_view parameter, cl_int code) {
  const runtime::Handle* found = runtime::findHandle(handle);
  runtime::Object* object = found != nullptr && found->type == type ? found->object.load() : nullptr;
  if (object == nullptr) refuseHandle(handle, type, parameter, code != CL_SUCCESS ? code : invalidHandleCode(type));
  if (type != ObjectType::Platform && type != ObjectType::Device) noteHandleOfCall(found);
  return *object;
}

cl_int retainHandle(const char* call, const void* handle, ObjectType type) {
  return guarded(call, [&] { unwrapObject(handle, type, "the argument", CL_SUCCESS).retain(); });
}

cl_int releaseHandle(const char* call, const void* handle, ObjectType type) {
  return guarded(call, [&] {
    runtime::Object& object = unwrapObject(handle, type, "the argument", CL_SUCCESS);
    // Programs release an event for each command, and a second stack would double the cost of enqueueing.
    const bool needsStack = type != ObjectType::Event && object.referenceCount() == 1;
    require(object.release(needsStack ? callSite() : HostStack()), invalidHandleCode(type),
            "the {} has already been released as often as it was created and retained", handleTypeName(type));
  });
}

void requireSameContext(const runtime::ContextObject& object, const Context& context, std::string_view parameter) {
  require(&object.context() == &context, CL_INVALID_CONTEXT, "{} belongs to another context", parameter);
}

void requireDeviceList(cl_uint count, const cl_device_id* devices) {
  requireList(count, devices, "the device list");
  for (cl_uint i = 0; i < count; ++i) unwrap<Device>(devices[i], "an entry of the device list");
}

void requireDeviceOrNull(cl_device_id device) {
  if (device != nullptr) unwrap<Device>(device, "device");
}

}  // namespace clscope::icd
