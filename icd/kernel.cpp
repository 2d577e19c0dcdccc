#include <algorithm>

#include "icd/info.h"
#include "icd/memory_rules.h"
#include "runtime/launch/kernel_code.h"
#include "runtime/objects/kernel_object.h"

namespace clscope::icd {
namespace {

using runtime::KernelObject;
using runtime::ProgramObject;

constexpr auto kKernelInfo = std::to_array<InfoRow<KernelObject>>({
    infoRow<std::string, [](const KernelObject& kernel) { return kernel.info().name; }>(CL_KERNEL_FUNCTION_NAME),
    infoRow<cl_uint, [](const KernelObject& kernel) { return kernel.info().arguments.size(); }>(CL_KERNEL_NUM_ARGS),
    infoRow<cl_uint, &KernelObject::referenceCount>(CL_KERNEL_REFERENCE_COUNT),
    infoRow<cl_context, &KernelObject::context>(CL_KERNEL_CONTEXT),
    infoRow<cl_program, &KernelObject::program>(CL_KERNEL_PROGRAM),
    infoRow<std::string, [](const KernelObject& kernel) { return kernel.info().attributes; }>(CL_KERNEL_ATTRIBUTES),
});

size_t maxGroupSize(const KernelObject& /*kernel*/) { return settings().maxWorkGroupSize; }

constexpr auto kWorkGroupInfo = std::to_array<InfoRow<KernelObject>>({
    infoRow<size_t, maxGroupSize>(CL_KERNEL_WORK_GROUP_SIZE),
    infoRow<std::array<size_t, 3>, [](const KernelObject& kernel) { return kernel.info().requiredGroupSize; }>(
        CL_KERNEL_COMPILE_WORK_GROUP_SIZE),
    infoRow<cl_ulong, &KernelObject::localMemoryBytes>(CL_KERNEL_LOCAL_MEM_SIZE),
    infoRow<size_t, [](const KernelObject&) { return Device::preferredGroupSizeMultiple(); }>(
        CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE),
    infoRow<cl_ulong, [](const KernelObject& kernel) { return kernel.info().privateBytes; }>(
        CL_KERNEL_PRIVATE_MEM_SIZE),
});

/// The arguments of clGetKernelSubGroupInfo that an answer depends on.
struct SubGroupQuery {
  const void* input;
  size_t inputBytes;
  size_t outputBytes;
};

size_t askedGroupSize(const SubGroupQuery& query) {
  const size_t dimensions = query.inputBytes / sizeof(size_t);
  require(query.input != nullptr && query.inputBytes % sizeof(size_t) == 0 && dimensions >= 1 && dimensions <= 3,
          CL_INVALID_VALUE, "input_value must be a local size: 1 to 3 values of type size_t");
  size_t items = 1;
  for (const size_t size : std::span(static_cast<const size_t*>(query.input), dimensions))
    items = saturatedProduct(items, size);
  return items;
}

size_t maxSubGroupSize(const SubGroupQuery& query) {
  askedGroupSize(query);
  return settings().subGroupSize;
}

/// Zeros if no work-group has that many sub-groups.
std::vector<size_t> localSizeForSubGroupCount(const SubGroupQuery& query) {
  require(query.input != nullptr && query.inputBytes == sizeof(size_t), CL_INVALID_VALUE,
          "input_value must be a number of sub-groups, of type size_t");
  const size_t items = saturatedProduct(*static_cast<const size_t*>(query.input), settings().subGroupSize);
  const bool fits = items != 0 && items <= settings().maxWorkGroupSize;
  const size_t dimensions = query.outputBytes != 0 ? query.outputBytes / sizeof(size_t) : 3;
  std::vector<size_t> size(std::clamp<size_t>(dimensions, 1, 3), fits ? 1 : 0);
  size[0] *= items;
  return size;
}

constexpr auto kSubGroupInfo = std::to_array<InfoRow<SubGroupQuery>>({
    infoRow<size_t, maxSubGroupSize>(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE),
    infoRow<size_t, [](const SubGroupQuery& query) { return Device::subGroupCount(askedGroupSize(query)); }>(
        CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE),
    infoRow<std::vector<size_t>, localSizeForSubGroupCount>(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT),
    infoRow<size_t, [](const SubGroupQuery&) { return Device::subGroupCount(settings().maxWorkGroupSize); }>(
        CL_KERNEL_MAX_NUM_SUB_GROUPS),
    infoRow<size_t, 0>(CL_KERNEL_COMPILE_NUM_SUB_GROUPS),
});

std::shared_ptr<const runtime::ProgramBuild> executableOf(const ProgramObject& program) {
  auto build = program.latestBuild();
  require(build->isExecutable(), CL_INVALID_PROGRAM_EXECUTABLE, "the program {}",
          build->status == CL_BUILD_ERROR ? "failed to build" : "has not been built into an executable");
  return build;
}

cl_kernel clCreateKernel(cl_program handle, const char* name, cl_int* errorCode) {
  return guardedCreate(__func__, errorCode, [&] {
    auto& program = unwrap<ProgramObject>(handle, "program");
    const auto build = executableOf(program);
    requireNotNull(name, "kernel_name");
    const auto code =
        std::ranges::find_if(build->kernels, [&](const auto& kernel) { return kernel->info().name == name; });
    if (code == build->kernels.end()) failQuietly(CL_INVALID_KERNEL_NAME);
    return publish(std::make_shared<KernelObject>(program, *code));
  });
}

cl_int clCreateKernelsInProgram(cl_program handle, cl_uint capacity, cl_kernel* kernels, cl_uint* count) {
  return guarded(__func__, [&] {
    auto& program = unwrap<ProgramObject>(handle, "program");
    const auto build = executableOf(program);
    const size_t total = build->kernels.size();
    if (kernels != nullptr) {
      require(capacity >= total, CL_INVALID_VALUE, "num_kernels is {}, but the program has {} kernels", capacity,
              total);
      const HostStack createdAt = callSite();
      for (size_t i = 0; i < total; ++i)
        kernels[i] = publish(std::make_shared<KernelObject>(program, build->kernels[i]), createdAt);
    }
    if (count != nullptr) *count = static_cast<cl_uint>(total);
  });
}

cl_kernel clCloneKernel(cl_kernel kernel, cl_int* errorCode) {
  return guardedCreate(__func__, errorCode, [&] {
    requireVersion(210);
    return publish(unwrap<KernelObject>(kernel, "source_kernel").clone());
  });
}

cl_int clRetainKernel(cl_kernel kernel) { return retainHandle(__func__, kernel, KernelObject::kType); }

cl_int clReleaseKernel(cl_kernel kernel) { return releaseHandle(__func__, kernel, KernelObject::kType); }

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info name, size_t capacity, void* value, size_t* size) {
  return guarded(__func__, [&] {
    answerQuery(kKernelInfo, unwrap<KernelObject>(kernel, "kernel"), name, {capacity, value, size});
  });
}

cl_int clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info name, size_t capacity,
                                void* value, size_t* size) {
  return guarded(__func__, [&] {
    const auto& kernel = unwrap<KernelObject>(handle, "kernel");
    requireDeviceOrNull(device);
    answerQuery(kWorkGroupInfo, kernel, name, {capacity, value, size});
  });
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info name, size_t inputBytes,
                               const void* input, size_t capacity, void* value, size_t* size) {
  return guarded(__func__, [&] {
    requireVersion(210);
    unwrap<KernelObject>(kernel, "kernel");
    requireDeviceOrNull(device);
    answerQuery(kSubGroupInfo, {input, inputBytes, capacity}, name, {capacity, value, size});
  });
}

}  // namespace

void addKernelCalls(cl_icd_dispatch& table) {
  table.clCreateKernel = clCreateKernel;
  table.clCreateKernelsInProgram = clCreateKernelsInProgram;
  table.clCloneKernel = clCloneKernel;
  table.clRetainKernel = clRetainKernel;
  table.clReleaseKernel = clReleaseKernel;
  table.clGetKernelInfo = clGetKernelInfo;
  table.clGetKernelWorkGroupInfo = clGetKernelWorkGroupInfo;
  table.clGetKernelSubGroupInfo = clGetKernelSubGroupInfo;
  table.clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo;
}

}  // namespace clscope::icd
