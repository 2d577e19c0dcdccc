#include "tools/launcher/recordings/replay_programs.h"

#include <fmt/core.h>

#include "recording/driver/driver.h"
#include "support/error_names.h"
#include "support/text.h"
#include "tools/launcher/recordings/include_mirror.h"

namespace clscope::launcher {
namespace {

using recording::create;
using recording::ProgramKind;

std::runtime_error buildFailure(std::string_view log) {
  return std::runtime_error(fmt::format("its program does not build on this device:\n{}", trim(log)));
}

}  // namespace

cl_kernel ReplayPrograms::kernelFor(const recording::Launch& launch) {
  device_.standIn(launch, launch.program->builtAt);
  const auto [entry, isNew] = programs_.try_emplace(launch.program.get());
  Built& built = entry->second;
  try {
    if (isNew) built.program = make(launch);
  } catch (const std::runtime_error& error) {
    built.failure = error.what();
  }
  if (!built.program) throw std::runtime_error(built.failure);
  if (!built.kernels.contains(launch.kernel)) {
    cl_kernel kernel =
        create("finding the kernel", device_.cl.clCreateKernel, built.program.get(), launch.kernel.c_str());
    built.kernels.try_emplace(launch.kernel, kernel, device_.cl.clReleaseKernel);
  }
  return built.kernels.at(launch.kernel).get();
}

Owned<cl_program> ReplayPrograms::make(const recording::Launch& launch) {
  const recording::Program& program = *launch.program;
  if (program.kind == ProgramKind::Il && device_.emulator == nullptr && device_.cl.clCreateProgramWithIL != nullptr) {
    cl_program loaded = create("loading its IL", device_.cl.clCreateProgramWithIL, device_.context.get(),
                               program.binary.data(), program.binary.size());
    return build({loaded, device_.cl.clReleaseProgram}, program.options);
  }
  if (program.kind == ProgramKind::Binary && device_.emulator == nullptr) {
    return build(fromBinary(program.binary), program.options);
  }
  if (program.kind == ProgramKind::Binary || program.kind == ProgramKind::Il) {
    throw std::runtime_error(
        fmt::format("the program gave the driver no source, only code for {}; replay it there with --platform {}",
                    launch.device->name, shellQuote(launch.device->platform)));
  }
  if (program.units.empty()) throw std::runtime_error("its source is not in the recording");

  if (device_.emulator != nullptr) {
    const std::string binary = device_.emulator->binaryOf(program);
    try {
      return build(fromBinary(binary), "");
    } catch (const recording::DriverError&) {
      throw buildFailure(device_.emulator->buildLogOf(binary));
    }
  }
  if (program.kind != ProgramKind::Source) return compileAndLink(program);
  const recording::Unit unit = mirror(program.units.front());
  return build(fromSource(unit.source), unit.options);
}

Owned<cl_program> ReplayPrograms::fromSource(const std::string& source) const {
  const char* text = source.c_str();
  return {create("loading its source", device_.cl.clCreateProgramWithSource, device_.context.get(), 1, &text, nullptr),
          device_.cl.clReleaseProgram};
}

Owned<cl_program> ReplayPrograms::fromBinary(const std::string& binary) const {
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const size_t size = binary.size();
  return {create("loading its binary", device_.cl.clCreateProgramWithBinary, device_.context.get(), 1, &device_.id,
                 &size, &bytes, nullptr),
          device_.cl.clReleaseProgram};
}

Owned<cl_program> ReplayPrograms::build(Owned<cl_program> program, const std::string& options) const {
  requireBuilt(device_.cl.clBuildProgram(program.get(), 0, nullptr, options.c_str(), nullptr, nullptr), program.get());
  return program;
}

Owned<cl_program> ReplayPrograms::compileAndLink(const recording::Program& program) {
  const cl_icd_dispatch& cl = device_.cl;
  std::vector<Owned<cl_program>> parts;
  std::vector<cl_program> objects;
  for (const recording::Unit& recorded : program.units) {
    const recording::Unit unit = mirror(recorded);
    std::vector<cl_program> headers;
    std::vector<const char*> names;
    for (const recording::File& header : unit.headers) {
      // Drivers write headers into a folder of theirs, by these names.
      if (header.path.starts_with('/') || header.path.find("..") != std::string::npos) {
        throw std::runtime_error(fmt::format("the name of its header '{}' leads out of its folder", header.path));
      }
      headers.push_back(parts.emplace_back(fromSource(header.text)).get());
      names.push_back(header.path.c_str());
    }
    cl_program object = objects.emplace_back(parts.emplace_back(fromSource(unit.source)).get());
    requireBuilt(cl.clCompileProgram(object, 0, nullptr, unit.options.c_str(), headers.size(), headers.data(),
                                     names.data(), nullptr, nullptr),
                 object);
  }
  cl_int code = CL_SUCCESS;
  Owned<cl_program> linked(cl.clLinkProgram(device_.context.get(), 0, nullptr, program.options.c_str(), objects.size(),
                                            objects.data(), nullptr, nullptr, &code),
                           cl.clReleaseProgram);
  requireBuilt(code, linked.get());
  return linked;
}

recording::Unit ReplayPrograms::mirror(const recording::Unit& unit) {
  return mirrorIncludes(unit, fmt::format("{}/includes-{}", scratchFolder_, ++mirrors_));
}

void ReplayPrograms::requireBuilt(cl_int code, cl_program program) const {
  if (code == CL_SUCCESS) return;
  const std::string log = program != nullptr ? recording::queryText(device_.cl.clGetProgramBuildInfo, program,
                                                                    device_.id, CL_PROGRAM_BUILD_LOG)
                                             : "";
  throw buildFailure(trim(log).empty() ? errorName(code) : log);
}

}  // namespace clscope::launcher
