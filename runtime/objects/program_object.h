#pragma once

#include <optional>
#include <string>

#include "compiler/program.h"
#include "runtime/objects/context.h"

namespace clscope::runtime {

class KernelCode;

/// The outcome of a program's latest build, compilation or link.
struct ProgramBuild {
  cl_build_status status = CL_BUILD_NONE;
  std::string options;
  std::string log;
  std::shared_ptr<const compiler::Program> program;
  std::vector<std::shared_ptr<KernelCode>> kernels;

  bool isExecutable() const {
    return status == CL_BUILD_SUCCESS && program->kind() == compiler::ProgramKind::Executable;
  }
};

/// A cl_program.
class ProgramObject : public ContextObject {
 public:
  static constexpr ObjectType kType = ObjectType::Program;

  enum class Origin : uint8_t { Source, Binary, Link };

  ProgramObject(Context& context, std::string source);
  ProgramObject(Context& context, std::shared_ptr<const compiler::Program> binary);
  /// For the result of a link.
  explicit ProgramObject(Context& context);

  Origin origin() const { return origin_; }
  const std::string& source() const { return source_; }
  std::shared_ptr<const ProgramBuild> latestBuild() const;

  using Status = compiler::BuildResult::Status;

  /// Each returns nothing if another thread is building the program.
  std::optional<Status> build(const std::string& options);
  std::optional<Status> compile(const std::string& options, std::span<const compiler::SourceFile> headers);
  std::optional<Status> link(const std::string& options,
                             std::span<const std::shared_ptr<const compiler::Program>> inputs);

  void attachKernel() { ++attachedKernels_; }
  void detachKernel() { --attachedKernels_; }
  size_t attachedKernels() const { return attachedKernels_; }

 private:
  std::optional<Status> rebuild(const std::string& options, const std::function<compiler::BuildResult()>& compiler);
  compiler::BuildResult buildBinary();
  void setLatestBuild(ProgramBuild build);

  const Origin origin_;
  const std::string source_;
  const std::shared_ptr<const compiler::Program> binary_;
  bool binaryWasBuilt_ = false;
  std::atomic<size_t> attachedKernels_ = 0;
  std::mutex building_;
  mutable std::mutex mutex_;
  std::shared_ptr<const ProgramBuild> latestBuild_ = std::make_shared<ProgramBuild>(ProgramBuild{.program = binary_});
};

}  // namespace clscope::runtime
