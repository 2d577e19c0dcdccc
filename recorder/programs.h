#pragma once

#include <CL/cl.h>

#include <memory>
#include <mutex>

#include "recording/model.h"
#include "runtime/findings/host_stack.h"

namespace clscope::recorder {

/// What one build, compilation or link made a program from.
class Build {
 public:
  Build(recording::Program program, runtime::HostStack builtAt)
      : program_(std::move(program)), builtAt_(std::move(builtAt)) {}

  const recording::Program& program() const { return program_; }
  /// With its origins, which are searched for on first use.
  std::shared_ptr<const recording::Program> recorded();

 private:
  const recording::Program program_;
  const runtime::HostStack builtAt_;
  std::once_flag searched_;
  std::shared_ptr<const recording::Program> recorded_;
};

/// Never null: a program that the layer has not seen is of the kind Unknown.
std::shared_ptr<Build> latestBuild(cl_program program);

}  // namespace clscope::recorder
