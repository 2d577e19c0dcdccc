#pragma once

#include "compiler/jit/jit.h"
#include "runtime/launch/kernel_code.h"

namespace clscope::runtime {

/// What one launch adds to the table that --profile prints when the program exits.
struct ProfileSample {
  double seconds = 0;                                    ///< All of the launch.
  double compilingSeconds = 0;                           ///< The part of that spent preparing and compiling.
  std::shared_ptr<const compiler::CompiledKernel> code;  ///< Null if it was interpreted.
};

void addToProfile(const KernelCode& kernel, const ProfileSample& sample);

}  // namespace clscope::runtime
