#include <algorithm>
#include <map>

#include "compiler/kernel_layout.h"
#include "compiler/program.h"
#include "icd/identity.h"
#include "icd/info.h"
#include "runtime/launch/execution.h"
#include "support/build_id.h"
#include "support/settings.h"

namespace clscope::icd {
namespace {

using NamesAndVersions = std::vector<cl_name_version>;

/// Nothing about the device changes, so its answers are worked out once.
class DeviceAnswers {
 public:
  template <class T>
  void add(cl_device_info name, const std::type_identity_t<T>& value) {
    answers_.emplace(name, answerOf(value));
  }

  const Answer& find(cl_device_info name) const {
    const auto found = answers_.find(name);
    if (found == answers_.end()) failQuietly(CL_INVALID_VALUE);
    return found->second;
  }

 private:
  std::map<cl_device_info, Answer> answers_;
};

NamesAndVersions listOf(std::span<const compiler::LanguageFeature> features) {
  NamesAndVersions list;
  for (const auto& feature : features) list.push_back(nameAndVersion(feature.name, feature.major, feature.minor));
  return list;
}

NamesAndVersions extensions() {
  NamesAndVersions list = listOf(compiler::languageExtensions());
  list.push_back(nameAndVersion("cl_khr_icd", 1, 0));
  list.push_back(nameAndVersion("cl_khr_image2d_from_buffer", 1, 0));
  return list;
}

void addIdentity(DeviceAnswers& info) {
  info.add<cl_device_type>(CL_DEVICE_TYPE, deviceType());
  info.add<cl_uint>(CL_DEVICE_VENDOR_ID, 0);
  info.add<cl_platform_id>(CL_DEVICE_PLATFORM, handleOf(thePlatform()));
  info.add<std::string>(CL_DEVICE_NAME, "clscope device");
  info.add<std::string>(CL_DEVICE_VENDOR, kVendor);
  // Programs key their caches of binaries by it.
  info.add<std::string>(CL_DRIVER_VERSION, fmt::format("{}+{}", CLSCOPE_VERSION, buildId()));
  info.add<std::string>(CL_DEVICE_PROFILE, kProfile);
  info.add<std::string>(CL_DEVICE_VERSION, versionText());
  info.add<std::string>(CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.2 clscope");
  info.add<std::string>(CL_DEVICE_EXTENSIONS, joinNames(extensions()));
  info.add<std::string>(CL_DEVICE_BUILT_IN_KERNELS, "");
  info.add<cl_bool>(CL_DEVICE_AVAILABLE, CL_TRUE);
  info.add<cl_bool>(CL_DEVICE_COMPILER_AVAILABLE, CL_TRUE);
  info.add<cl_bool>(CL_DEVICE_LINKER_AVAILABLE, CL_TRUE);
  info.add<cl_uint>(CL_DEVICE_REFERENCE_COUNT, 1);
  info.add<cl_device_id>(CL_DEVICE_PARENT_DEVICE, nullptr);
  info.add<cl_uint>(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, 0);
  info.add<cl_device_partition_property>(CL_DEVICE_PARTITION_PROPERTIES, 0);
  info.add<cl_device_affinity_domain>(CL_DEVICE_PARTITION_AFFINITY_DOMAIN, 0);
  info.add<std::vector<cl_device_partition_property>>(CL_DEVICE_PARTITION_TYPE, {});
}

void addExecution(DeviceAnswers& info) {
  const size_t groupSize = settings().maxWorkGroupSize;
  info.add<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS, Device::kComputeUnits);
  info.add<cl_uint>(CL_DEVICE_MAX_CLOCK_FREQUENCY, 1000);
  info.add<cl_uint>(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, 3);
  info.add<std::array<size_t, 3>>(CL_DEVICE_MAX_WORK_ITEM_SIZES, {groupSize, groupSize, groupSize});
  info.add<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE, groupSize);
  info.add<size_t>(CL_DEVICE_MAX_PARAMETER_SIZE, Device::kMaxParameterBytes);
  info.add<size_t>(CL_DEVICE_PRINTF_BUFFER_SIZE, runtime::kPrintfLimit);
  info.add<size_t>(CL_DEVICE_PROFILING_TIMER_RESOLUTION, 1);
  info.add<cl_device_exec_capabilities>(CL_DEVICE_EXECUTION_CAPABILITIES, CL_EXEC_KERNEL);
  info.add<cl_command_queue_properties>(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES,
                                        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
  info.add<cl_bool>(CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, CL_TRUE);
}

void addArithmetic(DeviceAnswers& info) {
  // Work-items are the lanes of our vectors, so kernels do best to stay scalar.
  for (const cl_device_info name : {CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT,
                                    CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG,
                                    CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT,
                                    CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR,
                                    CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, CL_DEVICE_NATIVE_VECTOR_WIDTH_INT,
                                    CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF,
                                    CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE}) {
    info.add<cl_uint>(name, 1);
  }
  constexpr cl_device_fp_config kIeee = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA;
  constexpr cl_device_fp_config kDirectedRounding = CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF;
  info.add<cl_device_fp_config>(CL_DEVICE_HALF_FP_CONFIG, kIeee);
  info.add<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG, kIeee | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
  info.add<cl_device_fp_config>(CL_DEVICE_DOUBLE_FP_CONFIG, kIeee | kDirectedRounding);
}

void addMemory(DeviceAnswers& info) {
  info.add<cl_uint>(CL_DEVICE_ADDRESS_BITS, 64);
  info.add<cl_bool>(CL_DEVICE_ENDIAN_LITTLE, CL_TRUE);
  info.add<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY, CL_TRUE);
  info.add<cl_bool>(CL_DEVICE_ERROR_CORRECTION_SUPPORT, CL_FALSE);
  info.add<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE, Device::globalMemoryBytes());
  info.add<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE, Device::maxAllocationBytes());
  info.add<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN, compiler::kBlockAlignment * 8);
  info.add<cl_uint>(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, compiler::kBlockAlignment);
  info.add<cl_device_mem_cache_type>(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, CL_READ_WRITE_CACHE);
  info.add<cl_uint>(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, 64);
  info.add<cl_ulong>(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, 1 << 20);
  info.add<cl_ulong>(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, 1 << 20);
  info.add<cl_uint>(CL_DEVICE_MAX_CONSTANT_ARGS, 16);
  info.add<cl_device_local_mem_type>(CL_DEVICE_LOCAL_MEM_TYPE,
                                     deviceType() == CL_DEVICE_TYPE_GPU ? CL_LOCAL : CL_GLOBAL);
  info.add<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE, settings().localMemSize);
}

void addImages(DeviceAnswers& info) {
  info.add<cl_bool>(CL_DEVICE_IMAGE_SUPPORT, CL_TRUE);
  info.add<cl_uint>(CL_DEVICE_MAX_READ_IMAGE_ARGS, Device::kMaxReadImageArguments);
  info.add<cl_uint>(CL_DEVICE_MAX_WRITE_IMAGE_ARGS, Device::kMaxWriteImageArguments);
  info.add<cl_uint>(CL_DEVICE_MAX_SAMPLERS, Device::kMaxSamplerArguments);
  info.add<size_t>(CL_DEVICE_IMAGE2D_MAX_WIDTH, Device::kMaxImage2DSize);
  info.add<size_t>(CL_DEVICE_IMAGE2D_MAX_HEIGHT, Device::kMaxImage2DSize);
  info.add<size_t>(CL_DEVICE_IMAGE3D_MAX_WIDTH, Device::kMaxImage3DSize);
  info.add<size_t>(CL_DEVICE_IMAGE3D_MAX_HEIGHT, Device::kMaxImage3DSize);
  info.add<size_t>(CL_DEVICE_IMAGE3D_MAX_DEPTH, Device::kMaxImage3DSize);
  info.add<size_t>(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, Device::kMaxImageBufferPixels);
  info.add<size_t>(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, Device::kMaxImageLayers);
  info.add<cl_uint>(CL_DEVICE_IMAGE_PITCH_ALIGNMENT, 1);
  info.add<cl_uint>(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, 1);
}

void addVersion2(DeviceAnswers& info) {
  info.add<cl_uint>(CL_DEVICE_MAX_NUM_SUB_GROUPS, Device::subGroupCount(settings().maxWorkGroupSize));
  info.add<cl_bool>(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, CL_TRUE);
  info.add<cl_uint>(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, Device::kMaxWriteImageArguments);
  info.add<size_t>(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, compiler::kMaxProgramVariableBytes);
  info.add<size_t>(CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, 1 << 20);
  info.add<cl_device_svm_capabilities>(CL_DEVICE_SVM_CAPABILITIES,
                                       CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER);
  info.add<cl_uint>(CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, 0);
  info.add<cl_uint>(CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, 0);
  info.add<cl_uint>(CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, 0);
}

void addVersion3(DeviceAnswers& info) {
  constexpr cl_device_atomic_capabilities kAtomics =
      CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_ORDER_SEQ_CST |
      CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP | CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
  info.add<cl_version>(CL_DEVICE_NUMERIC_VERSION, numericVersion());
  info.add<NamesAndVersions>(CL_DEVICE_EXTENSIONS_WITH_VERSION, extensions());
  info.add<NamesAndVersions>(CL_DEVICE_OPENCL_C_FEATURES, listOf(compiler::languageFeatures()));
  info.add<NamesAndVersions>(CL_DEVICE_OPENCL_C_ALL_VERSIONS,
                             {nameAndVersion("OpenCL C", 1, 0), nameAndVersion("OpenCL C", 1, 1),
                              nameAndVersion("OpenCL C", 1, 2), nameAndVersion("OpenCL C", 3, 0)});
  info.add<NamesAndVersions>(CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION, {});
  info.add<cl_device_atomic_capabilities>(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, kAtomics);
  info.add<cl_device_atomic_capabilities>(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES,
                                          kAtomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM);
  info.add<cl_bool>(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, CL_TRUE);
  info.add<cl_bool>(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, CL_TRUE);
  info.add<cl_bool>(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, CL_TRUE);
  info.add<size_t>(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, Device::preferredGroupSizeMultiple());
  // No certification has been passed.
  info.add<std::string>(CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED, "v0000-01-01-00");
}

void addAbsent(DeviceAnswers& info) {
  info.add<std::string>(CL_DEVICE_IL_VERSION, "");
  info.add<NamesAndVersions>(CL_DEVICE_ILS_WITH_VERSION, {});
  info.add<cl_bool>(CL_DEVICE_PIPE_SUPPORT, CL_FALSE);
  info.add<cl_device_device_enqueue_capabilities>(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, 0);
  info.add<cl_command_queue_properties>(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, 0);
  for (const cl_device_info name :
       {CL_DEVICE_MAX_PIPE_ARGS, CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, CL_DEVICE_PIPE_MAX_PACKET_SIZE,
        CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, CL_DEVICE_MAX_ON_DEVICE_QUEUES,
        CL_DEVICE_MAX_ON_DEVICE_EVENTS}) {
    info.add<cl_uint>(name, 0);
  }
}

const DeviceAnswers& deviceAnswers() {
  static const auto* answers = [] {
    auto* info = new DeviceAnswers;
    for (const auto add : {addIdentity, addExecution, addArithmetic, addMemory, addImages}) add(*info);
    if (deviceHasVersion(300)) {
      for (const auto add : {addVersion2, addVersion3, addAbsent}) add(*info);
    }
    return info;
  }();
  return *answers;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t capacity, void* value, size_t* size) {
  return guarded(__func__, [&] {
    unwrap<Device>(device, "device");
    // pyopencl takes this answer for a cl_bool, which is no fault of a script that lists the device's properties.
    if (name == CL_DEVICE_PRINTF_BUFFER_SIZE && value != nullptr && capacity == sizeof(cl_bool))
      failQuietly(CL_INVALID_VALUE);
    writeAnswer(deviceAnswers().find(name), {capacity, value, size});
  });
}

// A root device has no reference count.
cl_int clRetainDevice(cl_device_id device) {
  return guarded(__func__, [&] { unwrap<Device>(device, "device"); });
}

cl_int clReleaseDevice(cl_device_id device) {
  return guarded(__func__, [&] { unwrap<Device>(device, "device"); });
}

cl_ulong readTimer(cl_device_id device, const cl_ulong* hostTime) {
  requireVersion(210);
  unwrap<Device>(device, "device");
  requireNotNull(hostTime, "host_timestamp");
  return Device::nanoseconds();
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong* hostTime) {
  return guarded(__func__, [&] { *hostTime = readTimer(device, hostTime); });
}

cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong* deviceTime, cl_ulong* hostTime) {
  return guarded(__func__, [&] {
    const cl_ulong now = readTimer(device, hostTime);
    requireNotNull(deviceTime, "device_timestamp");
    *deviceTime = *hostTime = now;
  });
}

}  // namespace

void addDeviceCalls(cl_icd_dispatch& table) {
  table.clGetDeviceInfo = clGetDeviceInfo;
  table.clRetainDevice = table.clRetainDeviceEXT = clRetainDevice;
  table.clReleaseDevice = table.clReleaseDeviceEXT = clReleaseDevice;
  table.clGetHostTimer = clGetHostTimer;
  table.clGetDeviceAndHostTimer = clGetDeviceAndHostTimer;
}

}  // namespace clscope::icd
