#include "runtime/objects/program_object.h"

#include "runtime/findings/source_map.h"
#include "runtime/launch/kernel_code.h"

namespace clscope::runtime {
namespace {

std::vector<std::shared_ptr<KernelCode>> kernelsOf(const std::shared_ptr<const compiler::Program>& program,
                                                   const HostStack& builtAt) {
  const auto sourceMap = std::make_shared<const SourceMap>(program, builtAt);
  std::vector<std::shared_ptr<KernelCode>> kernels;
  for (const compiler::KernelInfo& info : program->kernels()) {
    kernels.push_back(std::make_shared<KernelCode>(program, info, sourceMap));
  }
  return kernels;
}

}  // namespace

ProgramObject::ProgramObject(Context& context, std::string source)
    : ContextObject(kType, context), origin_(Origin::Source), source_(std::move(source)) {}

ProgramObject::ProgramObject(Context& context, std::shared_ptr<const compiler::Program> binary)
    : ContextObject(kType, context), origin_(Origin::Binary), binary_(std::move(binary)) {}

ProgramObject::ProgramObject(Context& context) : ContextObject(kType, context), origin_(Origin::Link) {}

std::shared_ptr<const ProgramBuild> ProgramObject::latestBuild() const {
  const std::lock_guard lock(mutex_);
  return latestBuild_;
}

std::optional<ProgramObject::Status> ProgramObject::build(const std::string& options) {
  return rebuild(options, [&] { return binary_ ? buildBinary() : compiler::Program::build(source_, options); });
}

std::optional<ProgramObject::Status> ProgramObject::compile(const std::string& options,
                                                            std::span<const compiler::SourceFile> headers) {
  return rebuild(options, [&] { return compiler::Program::compile(source_, options, headers); });
}

std::optional<ProgramObject::Status> ProgramObject::link(
    const std::string& options, std::span<const std::shared_ptr<const compiler::Program>> inputs) {
  return rebuild(options, [&] { return compiler::Program::link(inputs, options); });
}

compiler::BuildResult ProgramObject::buildBinary() {
  if (binary_->kind() != compiler::ProgramKind::Executable) return compiler::Program::link({&binary_, 1}, "");
  // Each build starts with fresh program-scope variables.
  if (std::exchange(binaryWasBuilt_, true)) return compiler::Program::fromBinary(binary_->binary());
  return {.status = Status::Success, .program = binary_};
}

std::optional<ProgramObject::Status> ProgramObject::rebuild(const std::string& options,
                                                            const std::function<compiler::BuildResult()>& compiler) {
  // Captured in every mode, since a kernel built in fast mode may be checked later.
  const HostStack builtAt = HostStack::capture();
  const std::unique_lock building(building_, std::try_to_lock);
  if (!building) return std::nullopt;

  setLatestBuild({.status = CL_BUILD_IN_PROGRESS, .options = options});
  try {
    compiler::BuildResult result = compiler();
    ProgramBuild build{result.program ? CL_BUILD_SUCCESS : CL_BUILD_ERROR, options, std::move(result.log),
                       std::move(result.program)};
    if (build.isExecutable()) build.kernels = kernelsOf(build.program, builtAt);
    setLatestBuild(std::move(build));
    return result.status;
  } catch (...) {
    setLatestBuild({.status = CL_BUILD_ERROR, .options = options});
    throw;
  }
}

void ProgramObject::setLatestBuild(ProgramBuild build) {
  auto replacement = std::make_shared<const ProgramBuild>(std::move(build));
  const std::lock_guard lock(mutex_);
  latestBuild_.swap(replacement);
}

}  // namespace clscope::runtime
