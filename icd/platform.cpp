#include <unistd.h>

#include "icd/identity.h"
#include "icd/info.h"
#include "recording/emulator.h"
#include "runtime/objects/leaks.h"
#include "support/settings.h"

namespace clscope::icd {
namespace {

std::vector<cl_name_version> extensions(const Platform& /*platform*/) { return {nameAndVersion("cl_khr_icd", 1, 0)}; }

constexpr auto kPlatformInfo = std::to_array<InfoRow<Platform>>({
    infoRow<std::string, [](const Platform&) { return kProfile; }>(CL_PLATFORM_PROFILE),
    infoRow<std::string, [](const Platform&) { return versionText(); }>(CL_PLATFORM_VERSION),
    infoRow<std::string, [](const Platform&) { return recording::kEmulatorName; }>(CL_PLATFORM_NAME),
    infoRow<std::string, [](const Platform&) { return kVendor; }>(CL_PLATFORM_VENDOR),
    infoRow<std::string, [](const Platform& platform) { return joinNames(extensions(platform)); }>(
        CL_PLATFORM_EXTENSIONS),
    infoRow<std::string, [](const Platform&) { return "CLSCOPE"; }>(CL_PLATFORM_ICD_SUFFIX_KHR),
    infoRow<cl_ulong, 1>(CL_PLATFORM_HOST_TIMER_RESOLUTION, 210),
    infoRow<cl_version, [](const Platform&) { return numericVersion(); }>(CL_PLATFORM_NUMERIC_VERSION, 300),
    infoRow<std::vector<cl_name_version>, extensions>(CL_PLATFORM_EXTENSIONS_WITH_VERSION, 300),
});

Platform& platformOrDefault(cl_platform_id platform) {
  return platform != nullptr ? unwrap<Platform>(platform, "platform") : thePlatform();
}

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  return guarded(__func__, [&] {
    require(platforms != nullptr || count != nullptr, CL_INVALID_VALUE, "platforms and num_platforms are both NULL");
    writeList<cl_platform_id>(std::array{handleOf(thePlatform())}, capacity, platforms, count);
  });
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity, void* value, size_t* size) {
  return guarded(__func__,
                 [&] { answerQuery(kPlatformInfo, platformOrDefault(platform), name, {capacity, value, size}); });
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id* devices,
                      cl_uint* count) {
  return guarded(__func__, [&] {
    platformOrDefault(platform);
    require(devices != nullptr || count != nullptr, CL_INVALID_VALUE, "devices and num_devices are both NULL");
    writeList<cl_device_id>({}, capacity, devices, count);
    requireDeviceOfType(type);
    writeList<cl_device_id>(std::array{handleOf(theDevice())}, capacity, devices, count);
  });
}

void* extensionFunction(const char* name) {
  const std::string_view wanted = name != nullptr ? name : "";
  if (wanted == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(clGetPlatformIDs);
  // The ocl-icd loader drops a driver that does not offer it.
  if (wanted == "clGetPlatformInfo") return reinterpret_cast<void*>(clGetPlatformInfo);
  if (wanted == "clGetKernelSubGroupInfoKHR")
    return reinterpret_cast<void*>(dispatchTable().clGetKernelSubGroupInfoKHR);
  return nullptr;
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  return guardedCreate(__func__, nullptr, [&] {
    unwrap<Platform>(platform, "platform");
    return extensionFunction(name);
  });
}

cl_int clUnloadCompiler() { return CL_SUCCESS; }

cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
  return guarded(__func__, [&] { unwrap<Platform>(platform, "platform"); });
}

const pid_t kLoadingProcess = getpid();

/// Runs after the program's exit handlers and static destructors, which may still release objects. The objects that a
/// forked child inherits are its parent's to release.
[[gnu::destructor]] void reportLeaksAtExit() {
  if (getpid() != kLoadingProcess || settings().mode == Mode::Fast) return;
  if (settings().checks.has(FindingKind::Leak)) guarded("the search for leaks", runtime::reportLeaks);
}

}  // namespace

void addPlatformCalls(cl_icd_dispatch& table) {
  table.clGetPlatformIDs = clGetPlatformIDs;
  table.clGetPlatformInfo = clGetPlatformInfo;
  table.clGetDeviceIDs = clGetDeviceIDs;
  table.clGetExtensionFunctionAddress = extensionFunction;
  table.clGetExtensionFunctionAddressForPlatform = clGetExtensionFunctionAddressForPlatform;
  table.clUnloadCompiler = clUnloadCompiler;
  table.clUnloadPlatformCompiler = clUnloadPlatformCompiler;
}

}  // namespace clscope::icd

// What loaders look up by name. The parameters are named as in the Khronos headers.
// NOLINTBEGIN(readability-identifier-naming)

[[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* func_name) {
  return clscope::icd::extensionFunction(func_name);
}

[[gnu::visibility("default")]] cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id* platforms,
                                                             cl_uint* num_platforms) {
  return clscope::icd::clGetPlatformIDs(num_entries, platforms, num_platforms);
}

// NOLINTEND(readability-identifier-naming)
