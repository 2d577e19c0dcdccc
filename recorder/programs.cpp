#include "recorder/programs.h"

#include <algorithm>
#include <cstring>
#include <span>

#include "recorder/binary_sources.h"
#include "recorder/handle_table.h"
#include "recorder/includes.h"
#include "recorder/origins.h"
#include "recorder/stacks.h"
#include "support/paths.h"

namespace clscope::recorder {
namespace {

using recording::File;
using recording::Program;
using recording::ProgramKind;
using recording::textOrEmpty;
using runtime::HostStack;

/// Without it, drivers do not tell the names and types of arguments.
constexpr std::string_view kArgumentInfoOption = " -cl-kernel-arg-info";

struct ProgramState {
  std::shared_ptr<const std::string> source;  ///< Null unless it was created from one.
  std::shared_ptr<Build> build;
  bool gainedOption = false;
};

using Programs = HandleTable<cl_program, ProgramState>;

ProgramState stateOf(cl_program program) { return Programs::instance().find(program).value_or(ProgramState()); }

/// Returns the program.
cl_program track(cl_program program, const std::function<ProgramState()>& describe) {
  if (program != nullptr) attempt([&] { Programs::instance().add(program, describe()); });
  return program;
}

ProgramState madeOf(Program program) {
  return {nullptr, std::make_shared<Build>(std::move(program), HostStack::capture())};
}

cl_program createWithSource(cl_context context, cl_uint count, const char** strings, const size_t* lengths,
                            cl_int* code) {
  return track(next.clCreateProgramWithSource(context, count, strings, lengths, code), [&] {
    std::string source;
    for (cl_uint i = 0; i < count; ++i) {
      source.append(strings[i], strnlen(strings[i], lengths != nullptr && lengths[i] != 0 ? lengths[i] : SIZE_MAX));
    }
    return ProgramState{std::make_shared<const std::string>(std::move(source)), nullptr};
  });
}

cl_program createWithBinary(cl_context context, cl_uint count, const cl_device_id* devices, const size_t* lengths,
                            const unsigned char** binaries, cl_int* statuses, cl_int* code) {
  return track(next.clCreateProgramWithBinary(context, count, devices, lengths, binaries, statuses, code),
               [&] { return madeOf(programFromBinary({reinterpret_cast<const char*>(binaries[0]), lengths[0]})); });
}

cl_program createWithIl(cl_context context, const void* il, size_t length, cl_int* code) {
  return track(next.clCreateProgramWithIL(context, il, length, code), [&] {
    return madeOf({.kind = ProgramKind::Il, .binary = std::string(static_cast<const char*>(il), length)});
  });
}

/// Before the driver builds, since its callback may create kernels.
void noteBuild(cl_program handle, ProgramKind kind, const std::string& options, std::vector<File> headers) {
  const ProgramState state = stateOf(handle);
  Program program = state.build && !state.source ? state.build->program() : Program();
  if (state.source) {
    program.kind = kind;
    recording::Unit& unit =
        program.units.emplace_back(recording::Unit{*state.source, options, workingFolder(), {}, std::move(headers)});
    unit.includes = findIncludes(unit);
  } else if (program.units.empty()) {
    program.options = options;
  }
  auto build = std::make_shared<Build>(std::move(program), HostStack::capture());
  Programs::instance().change(handle, [&](ProgramState& known) { known.build = std::move(build); });
}

/// Calls build(options). A driver of OpenCL 1.1 refuses the option, and is asked again without it.
cl_int buildWithArgumentInfo(cl_program program, const char* options, cl_int refusal, const auto& build) {
  const auto attemptWith = [&](bool gainsOption) {
    Programs::instance().change(program, [&](ProgramState& known) { known.gainedOption = gainsOption; });
    return gainsOption ? build(textOrEmpty(options).append(kArgumentInfoOption).c_str()) : build(options);
  };
  if (plan().isOnEmulator || !stateOf(program).source) return attemptWith(false);
  const cl_int code = attemptWith(true);
  return code == refusal ? attemptWith(false) : code;
}

/// A call that the driver refuses leaves the program as it was. Returns the code.
cl_int restoreIfRefused(cl_program program, const ProgramState& before, cl_int code) {
  if (code != CL_SUCCESS && code != CL_BUILD_PROGRAM_FAILURE && code != CL_COMPILE_PROGRAM_FAILURE) {
    Programs::instance().change(program, [&](ProgramState& known) { known = before; });
  }
  return code;
}

cl_int buildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options, auto... rest) {
  const ProgramState before = stateOf(program);
  attempt([&] { noteBuild(program, ProgramKind::Source, textOrEmpty(options), {}); });
  const cl_int code = buildWithArgumentInfo(program, options, CL_INVALID_BUILD_OPTIONS, [&](const char* given) {
    return next.clBuildProgram(program, count, devices, given, rest...);
  });
  return restoreIfRefused(program, before, code);
}

cl_int compileProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      cl_uint headerCount, const cl_program* headers, const char** names, auto... rest) {
  const ProgramState before = stateOf(program);
  attempt([&] {
    std::vector<File> files;
    for (cl_uint i = 0; i < headerCount && headers != nullptr && names != nullptr; ++i) {
      if (const auto source = stateOf(headers[i]).source) files.push_back({textOrEmpty(names[i]), *source});
    }
    noteBuild(program, ProgramKind::Linked, textOrEmpty(options), std::move(files));
  });
  const cl_int code = buildWithArgumentInfo(program, options, CL_INVALID_COMPILER_OPTIONS, [&](const char* given) {
    return next.clCompileProgram(program, count, devices, given, headerCount, headers, names, rest...);
  });
  return restoreIfRefused(program, before, code);
}

cl_program linkProgram(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                       cl_uint inputCount, const cl_program* inputs, auto... rest) {
  return track(next.clLinkProgram(context, count, devices, options, inputCount, inputs, rest...), [&] {
    Program linked{.kind = ProgramKind::Linked, .options = textOrEmpty(options)};
    for (cl_program input : std::span(inputs, inputCount)) {
      const std::shared_ptr<Build> part = latestBuild(input);
      if (part->program().units.empty()) return madeOf({});
      std::ranges::copy(part->program().units, std::back_inserter(linked.units));
    }
    return madeOf(std::move(linked));
  });
}

void rememberBinaries(cl_program program, const char* const* binaries) {
  const std::shared_ptr<Build> build = latestBuild(program);
  if (build->program().units.empty()) return;
  for (const size_t size : queryList<size_t>(next.clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES)) {
    if (const char* binary = *binaries++) rememberSource({binary, size}, build->recorded());
  }
}

cl_int getProgramInfo(cl_program program, cl_program_info name, size_t capacity, void* value, size_t* size) {
  const cl_int code = next.clGetProgramInfo(program, name, capacity, value, size);
  if (code == CL_SUCCESS && name == CL_PROGRAM_BINARIES && value != nullptr) {
    attempt([&] { rememberBinaries(program, static_cast<const char* const*>(value)); });
  }
  return code;
}

/// The program sees the options that it gave.
cl_int getBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name, size_t capacity, void* value,
                    size_t* size) {
  const ProgramState state = name == CL_PROGRAM_BUILD_OPTIONS ? stateOf(program) : ProgramState();
  if (!state.gainedOption || !state.build)
    return next.clGetProgramBuildInfo(program, device, name, capacity, value, size);
  const std::string& options = state.build->program().units.front().options;
  if (value != nullptr && capacity <= options.size()) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, options.c_str(), options.size() + 1);
  if (size != nullptr) *size = options.size() + 1;
  return CL_SUCCESS;
}

}  // namespace

std::shared_ptr<const Program> Build::recorded() {
  std::call_once(searched_, [&] {
    Program program = program_;
    if (program.origins.empty()) {
      if (!manifest().hashesOnly && !program.units.empty()) program.origins = findOrigins(program, builtAt_);
      program.builtAt = recordedStack(builtAt_);
    }
    recorded_ = std::make_shared<const Program>(std::move(program));
  });
  return recorded_;
}

std::shared_ptr<Build> latestBuild(cl_program program) {
  std::shared_ptr<Build> build = stateOf(program).build;
  return build ? build : std::make_shared<Build>(Program(), HostStack());
}

void addProgramHooks(cl_icd_dispatch& hooks) {
  Programs::countReferences<&cl_icd_dispatch::clRetainProgram, &cl_icd_dispatch::clReleaseProgram>(hooks);
  hooks.clCreateProgramWithSource = createWithSource;
  hooks.clCreateProgramWithBinary = createWithBinary;
  hooks.clCreateProgramWithIL = createWithIl;
  hooks.clBuildProgram = buildProgram;
  hooks.clCompileProgram = compileProgram;
  hooks.clLinkProgram = linkProgram;
  hooks.clGetProgramInfo = getProgramInfo;
  hooks.clGetProgramBuildInfo = getBuildInfo;
}

}  // namespace clscope::recorder
