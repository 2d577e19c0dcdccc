#include <algorithm>
#include <cstring>

#include "icd/info.h"
#include "recording/driver/driver.h"
#include "runtime/objects/program_object.h"

namespace clscope::icd {
namespace {

using recording::textOrEmpty;
using runtime::ProgramBuild;
using runtime::ProgramObject;
using BuildCallback = void (*)(cl_program, void*);

std::vector<std::byte> binaryOf(const ProgramObject& program) {
  const auto built = program.latestBuild()->program;
  return built ? built->binary() : std::vector<std::byte>();
}

std::vector<std::string> kernelNames(const ProgramObject& program) {
  const auto build = program.latestBuild();
  if (!build->isExecutable()) failQuietly(CL_INVALID_PROGRAM_EXECUTABLE);
  std::vector<std::string> names;
  for (const compiler::KernelInfo& kernel : build->program->kernels()) names.push_back(kernel.name);
  return names;
}

std::string joinedKernelNames(const ProgramObject& program) {
  std::string joined;
  for (const std::string& name : kernelNames(program)) joined.append(joined.empty() ? "" : ";").append(name);
  return joined;
}

constexpr auto kProgramInfo = std::to_array<InfoRow<ProgramObject>>({
    infoRow<cl_uint, &ProgramObject::referenceCount>(CL_PROGRAM_REFERENCE_COUNT),
    infoRow<cl_context, &ProgramObject::context>(CL_PROGRAM_CONTEXT),
    infoRow<cl_uint, 1>(CL_PROGRAM_NUM_DEVICES),
    infoRow<cl_device_id, kDevice>(CL_PROGRAM_DEVICES),
    infoRow<std::string, &ProgramObject::source>(CL_PROGRAM_SOURCE),
    infoRow<size_t, [](const ProgramObject& program) { return binaryOf(program).size(); }>(CL_PROGRAM_BINARY_SIZES),
    infoRow<size_t, [](const ProgramObject& program) { return kernelNames(program).size(); }>(CL_PROGRAM_NUM_KERNELS),
    infoRow<std::string, joinedKernelNames>(CL_PROGRAM_KERNEL_NAMES),
    infoRow<std::vector<std::byte>, 0>(CL_PROGRAM_IL, 210),
    infoRow<cl_bool, CL_FALSE>(CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT, 220),
    infoRow<cl_bool, CL_FALSE>(CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT, 220),
});

cl_program_binary_type binaryType(const ProgramBuild& build) {
  if (!build.program) return CL_PROGRAM_BINARY_TYPE_NONE;
  switch (build.program->kind()) {
    case compiler::ProgramKind::Object: return CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
    case compiler::ProgramKind::Library: return CL_PROGRAM_BINARY_TYPE_LIBRARY;
    case compiler::ProgramKind::Executable: break;
  }
  return CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

size_t variableBytes(const ProgramBuild& build) { return build.isExecutable() ? build.program->variables().size() : 0; }

constexpr auto kBuildInfo = std::to_array<InfoRow<ProgramBuild>>({
    infoRow<cl_build_status, &ProgramBuild::status>(CL_PROGRAM_BUILD_STATUS),
    infoRow<std::string, &ProgramBuild::options>(CL_PROGRAM_BUILD_OPTIONS),
    infoRow<std::string, &ProgramBuild::log>(CL_PROGRAM_BUILD_LOG),
    infoRow<cl_program_binary_type, binaryType>(CL_PROGRAM_BINARY_TYPE),
    infoRow<size_t, variableBytes>(CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, 200),
});

/// The one query whose value is an input too: an array with the address to which each device's binary goes.
void writeBinaries(const ProgramObject& program, const InfoOutput& output) {
  std::byte* target = nullptr;
  if (output.value != nullptr && output.capacity >= sizeof target) target = *static_cast<std::byte**>(output.value);
  writeAnswer(answerOf(target), output);
  if (target != nullptr) std::ranges::copy(binaryOf(program), target);
}

cl_program clCreateProgramWithSource(cl_context handle, cl_uint count, const char** strings, const size_t* lengths,
                                     cl_int* errorCode) {
  return guardedCreate(__func__, errorCode, [&] {
    Context& context = unwrap<Context>(handle, "context");
    require(count != 0 && strings != nullptr, CL_INVALID_VALUE, "strings is empty");
    std::string source;
    for (cl_uint i = 0; i < count; ++i) {
      require(strings[i] != nullptr, CL_INVALID_VALUE, "strings[{}] is NULL", i);
      // A length taken with sizeof counts the terminator.
      const bool hasLength = lengths != nullptr && lengths[i] != 0;
      source.append(strings[i], hasLength ? strnlen(strings[i], lengths[i]) : std::strlen(strings[i]));
    }
    return publish(std::make_shared<ProgramObject>(context, std::move(source)));
  });
}

cl_program clCreateProgramWithBinary(cl_context handle, cl_uint count, const cl_device_id* devices,
                                     const size_t* lengths, const unsigned char** binaries, cl_int* statuses,
                                     cl_int* errorCode) {
  return guardedCreate(__func__, errorCode, [&] {
    Context& context = unwrap<Context>(handle, "context");
    require(devices != nullptr, CL_INVALID_VALUE, "device_list is NULL");
    requireDeviceList(count, devices);
    require(lengths != nullptr && binaries != nullptr, CL_INVALID_VALUE, "lengths or binaries is NULL");
    const auto setStatuses = [&](cl_int status) { std::fill_n(statuses, statuses != nullptr ? count : 0, status); };
    setStatuses(CL_INVALID_VALUE);
    for (cl_uint i = 0; i < count; ++i)
      require(lengths[i] != 0 && binaries[i] != nullptr, CL_INVALID_VALUE, "binaries[{}] is empty", i);

    // Every entry is for the same device.
    auto binary = compiler::Program::fromBinary(std::as_bytes(std::span(binaries[0], lengths[0]))).program;
    setStatuses(binary ? CL_SUCCESS : CL_INVALID_BINARY);
    if (!binary) failQuietly(CL_INVALID_BINARY);
    return publish(std::make_shared<ProgramObject>(context, std::move(binary)));
  });
}

ProgramObject& programToBuild(cl_program handle, cl_uint deviceCount, const cl_device_id* devices,
                              BuildCallback callback, void* userData) {
  auto& program = unwrap<ProgramObject>(handle, "program");
  requireDeviceList(deviceCount, devices);
  requireCallbackForData(callback != nullptr, userData);
  require(program.attachedKernels() == 0, CL_INVALID_OPERATION, "the program still has {} kernel objects",
          program.attachedKernels());
  return program;
}

/// A build, compilation or link as the user sees it end.
struct BuildEnd {
  cl_int invalidOptionsCode;
  cl_int failureCode;
  BuildCallback callback;
  void* userData;

  void announce(cl_program program, std::optional<ProgramObject::Status> status) const {
    if (!status) refuse(CL_INVALID_OPERATION, "another thread is still building the program");
    if (status == ProgramObject::Status::InvalidOptions) failQuietly(invalidOptionsCode);
    if (callback != nullptr) callback(program, userData);
    if (status == ProgramObject::Status::Failure) failQuietly(failureCode);
  }
};

cl_int clBuildProgram(cl_program handle, cl_uint deviceCount, const cl_device_id* devices, const char* options,
                      BuildCallback callback, void* userData) {
  return guarded(__func__, [&] {
    ProgramObject& program = programToBuild(handle, deviceCount, devices, callback, userData);
    require(program.origin() != ProgramObject::Origin::Link, CL_INVALID_OPERATION,
            "the program came from clLinkProgram");
    BuildEnd{CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE, callback, userData}.announce(
        handle, program.build(textOrEmpty(options)));
  });
}

cl_int clCompileProgram(cl_program handle, cl_uint deviceCount, const cl_device_id* devices, const char* options,
                        cl_uint headerCount, const cl_program* headerPrograms, const char** headerNames,
                        BuildCallback callback, void* userData) {
  return guarded(__func__, [&] {
    ProgramObject& program = programToBuild(handle, deviceCount, devices, callback, userData);
    requireList(headerCount, headerPrograms, "input_headers");
    requireList(headerCount, headerNames, "header_include_names");
    require(program.origin() == ProgramObject::Origin::Source, CL_INVALID_OPERATION, "the program has no source");
    std::vector<compiler::SourceFile> headers;
    for (cl_uint i = 0; i < headerCount; ++i) {
      requireNotNull(headerNames[i], "an entry of header_include_names");
      headers.push_back(
          {headerNames[i], unwrap<ProgramObject>(headerPrograms[i], "an entry of input_headers").source()});
    }
    BuildEnd{CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE, callback, userData}.announce(
        handle, program.compile(textOrEmpty(options), headers));
  });
}

std::vector<std::shared_ptr<const compiler::Program>> linkInputs(cl_uint count, const cl_program* programs) {
  require(count != 0 && programs != nullptr, CL_INVALID_VALUE, "input_programs is empty");
  std::vector<std::shared_ptr<const compiler::Program>> inputs;
  for (cl_uint i = 0; i < count; ++i) {
    inputs.push_back(unwrap<ProgramObject>(programs[i], "an entry of input_programs").latestBuild()->program);
    require(inputs.back() && inputs.back()->kind() != compiler::ProgramKind::Executable, CL_INVALID_OPERATION,
            "input_programs[{}] is neither a compiled object nor a library", i);
  }
  return inputs;
}

cl_program clLinkProgram(cl_context handle, cl_uint deviceCount, const cl_device_id* devices, const char* options,
                         cl_uint inputCount, const cl_program* inputs, BuildCallback callback, void* userData,
                         cl_int* errorCode) {
  // A link that fails still gives a program, which holds the log.
  cl_program result = nullptr;
  const cl_int code = guarded(__func__, [&] {
    const auto program = std::make_shared<ProgramObject>(unwrap<Context>(handle, "context"));
    requireDeviceList(deviceCount, devices);
    requireCallbackForData(callback != nullptr, userData);
    const auto status = program->link(textOrEmpty(options), linkInputs(inputCount, inputs));
    if (status != ProgramObject::Status::InvalidOptions) result = publish(program);
    BuildEnd{CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE, callback, userData}.announce(result, status);
  });
  if (errorCode != nullptr) *errorCode = code;
  return result;
}

cl_int clRetainProgram(cl_program program) { return retainHandle(__func__, program, ProgramObject::kType); }

cl_int clReleaseProgram(cl_program program) { return releaseHandle(__func__, program, ProgramObject::kType); }

cl_int clGetProgramInfo(cl_program handle, cl_program_info name, size_t capacity, void* value, size_t* size) {
  return guarded(__func__, [&] {
    const auto& program = unwrap<ProgramObject>(handle, "program");
    if (name == CL_PROGRAM_BINARIES) {
      writeBinaries(program, {capacity, value, size});
    } else {
      answerQuery(kProgramInfo, program, name, {capacity, value, size});
    }
  });
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name, size_t capacity,
                             void* value, size_t* size) {
  return guarded(__func__, [&] {
    const auto build = unwrap<ProgramObject>(program, "program").latestBuild();
    unwrap<Device>(device, "device");
    answerQuery(kBuildInfo, *build, name, {capacity, value, size});
  });
}

}  // namespace

void addProgramCalls(cl_icd_dispatch& table) {
  table.clCreateProgramWithSource = clCreateProgramWithSource;
  table.clCreateProgramWithBinary = clCreateProgramWithBinary;
  table.clBuildProgram = clBuildProgram;
  table.clCompileProgram = clCompileProgram;
  table.clLinkProgram = clLinkProgram;
  table.clRetainProgram = clRetainProgram;
  table.clReleaseProgram = clReleaseProgram;
  table.clGetProgramInfo = clGetProgramInfo;
  table.clGetProgramBuildInfo = clGetProgramBuildInfo;
}

}  // namespace clscope::icd
