#include "recorder/kernels.h"

#include <cstring>

#include "recorder/handle_table.h"

namespace clscope::recorder {
namespace {

using recording::ArgumentKind;
using Kernels = HandleTable<cl_kernel, KernelState>;
using Samplers = HandleTable<cl_sampler, recording::Sampler>;

Declaration declarationOf(cl_kernel kernel, cl_uint index) {
  const auto info = next.clGetKernelArgInfo;
  const auto space = query<cl_kernel_arg_address_qualifier>(info, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
  if (space == 0) return {};
  const auto access = query<cl_kernel_arg_access_qualifier>(info, kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER);
  const auto qualifiers = query<cl_kernel_arg_type_qualifier>(info, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER);
  return {queryText(info, kernel, index, CL_KERNEL_ARG_NAME), queryText(info, kernel, index, CL_KERNEL_ARG_TYPE_NAME),
          space,
          space == CL_KERNEL_ARG_ADDRESS_CONSTANT || access == CL_KERNEL_ARG_ACCESS_READ_ONLY ||
              (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0};
}

void trackKernel(cl_kernel kernel, cl_program program) {
  Signature signature{queryText(next.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME), latestBuild(program), {}};
  const auto count = query<cl_uint>(next.clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
  for (cl_uint index = 0; index < count; ++index) signature.declarations.push_back(declarationOf(kernel, index));
  Kernels::instance().add(kernel,
                          {std::make_shared<const Signature>(std::move(signature)), std::vector<Binding>(count), {}});
}

Binding bindingOf(const Tracked& memory, uint64_t offset = 0) {
  return {{.kind = memory ? ArgumentKind::Memory : ArgumentKind::Unknown, .offset = offset}, memory};
}

/// Where the driver does not tell an argument's type, a value that equals a live handle is taken for that handle.
Binding bind(const Declaration& declared, size_t size, const void* value) {
  const bool isMemory =
      declared.space == CL_KERNEL_ARG_ADDRESS_GLOBAL || declared.space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
  if (value == nullptr)
    return {{.kind = isMemory ? ArgumentKind::Null : ArgumentKind::Local, .size = isMemory ? 0 : size}, {}};
  if (void* handle = nullptr; size == sizeof handle) {
    std::memcpy(static_cast<void*>(&handle), value, size);
    if (const auto sampler = Samplers::instance().find(static_cast<cl_sampler>(handle))) {
      return {{.kind = ArgumentKind::Sampler, .sampler = sampler}, {}};
    }
    if (isMemory && handle == nullptr) return {{.kind = ArgumentKind::Null}, {}};
    if (const Tracked memory = findObject(static_cast<cl_mem>(handle))) return bindingOf(memory);
    // An extension made it, as from an OpenGL buffer.
    if (isMemory) return bindingOf(trackObject(static_cast<cl_mem>(handle), false, false));
    if (declared.type == "queue_t") return {};
  }
  return {{.kind = ArgumentKind::Value, .bytes = std::string(static_cast<const char*>(value), size)}, {}};
}

/// If the driver accepted the argument, binds it to what make(its declaration) gives. Returns the code.
cl_int noteArgument(cl_int code, cl_kernel kernel, cl_uint index, const auto& make) {
  if (code != CL_SUCCESS) return code;
  attempt([&] {
    std::shared_ptr<const Signature> signature;
    Kernels::instance().change(kernel, [&](const KernelState& state) { signature = state.signature; });
    if (!signature || index >= signature->declarations.size()) return;
    Binding binding = make(signature->declarations[index]);
    Kernels::instance().change(kernel, [&](KernelState& state) { state.bindings[index] = std::move(binding); });
  });
  return code;
}

cl_int setArgument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  return noteArgument(next.clSetKernelArg(kernel, index, size, value), kernel, index,
                      [&](const Declaration& declared) { return bind(declared, size, value); });
}

cl_int setSvmArgument(cl_kernel kernel, cl_uint index, const void* pointer) {
  return noteArgument(next.clSetKernelArgSVMPointer(kernel, index, pointer), kernel, index, [&](const Declaration&) {
    if (pointer == nullptr) return Binding{{.kind = ArgumentKind::Null}, {}};
    const Tracked block = findSvm(pointer);
    return bindingOf(block, block ? block->offsetOf(pointer) : 0);
  });
}

cl_int setExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void* value) {
  const cl_int code = next.clSetKernelExecInfo(kernel, name, size, value);
  if (code != CL_SUCCESS || name != CL_KERNEL_EXEC_INFO_SVM_PTRS) return code;
  const std::span pointers(static_cast<const void* const*>(value), size / sizeof(void*));
  attempt([&] {
    Kernels::instance().change(kernel,
                               [&](KernelState& state) { state.svmPointers.assign(pointers.begin(), pointers.end()); });
  });
  return code;
}

cl_kernel createKernel(cl_program program, const char* name, cl_int* code) {
  cl_kernel kernel = next.clCreateKernel(program, name, code);
  if (kernel != nullptr) attempt([&] { trackKernel(kernel, program); });
  return kernel;
}

cl_int createKernels(cl_program program, cl_uint capacity, cl_kernel* kernels, cl_uint* count) {
  cl_uint ownCount = 0;
  if (count == nullptr) count = &ownCount;
  const cl_int code = next.clCreateKernelsInProgram(program, capacity, kernels, count);
  for (cl_uint i = 0; code == CL_SUCCESS && kernels != nullptr && i < *count; ++i) {
    attempt([&] { trackKernel(kernels[i], program); });
  }
  return code;
}

cl_kernel cloneKernel(cl_kernel original, cl_int* code) {
  cl_kernel kernel = next.clCloneKernel(original, code);
  attempt([&] {
    if (auto state = findKernel(original); state && kernel != nullptr)
      Kernels::instance().add(kernel, std::move(*state));
  });
  return kernel;
}

cl_sampler trackSampler(cl_sampler sampler) {
  if (sampler == nullptr) return nullptr;
  const auto info = [&](cl_sampler_info name) { return query<cl_uint>(next.clGetSamplerInfo, sampler, name); };
  attempt([&] {
    Samplers::instance().add(sampler, {info(CL_SAMPLER_NORMALIZED_COORDS) != CL_FALSE, info(CL_SAMPLER_ADDRESSING_MODE),
                                       info(CL_SAMPLER_FILTER_MODE)});
  });
  return sampler;
}

}  // namespace

std::optional<KernelState> findKernel(cl_kernel kernel) { return Kernels::instance().find(kernel); }

void addKernelHooks(cl_icd_dispatch& hooks) {
  Kernels::countReferences<&cl_icd_dispatch::clRetainKernel, &cl_icd_dispatch::clReleaseKernel>(hooks);
  Samplers::countReferences<&cl_icd_dispatch::clRetainSampler, &cl_icd_dispatch::clReleaseSampler>(hooks);
  hooks.clCreateKernel = createKernel;
  hooks.clCreateKernelsInProgram = createKernels;
  hooks.clCloneKernel = cloneKernel;
  hooks.clSetKernelArg = setArgument;
  hooks.clSetKernelArgSVMPointer = setSvmArgument;
  hooks.clSetKernelExecInfo = setExecInfo;
  hooks.clCreateSampler = [](auto... arguments) { return trackSampler(next.clCreateSampler(arguments...)); };
  hooks.clCreateSamplerWithProperties = [](auto... arguments) {
    return trackSampler(next.clCreateSamplerWithProperties(arguments...));
  };
}

}  // namespace clscope::recorder
