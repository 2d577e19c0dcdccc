#pragma once

#include <CL/cl.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "recorder/programs.h"
#include "recorder/tracked_memory.h"

namespace clscope::recorder {

/// What the driver tells of an argument, if it tells anything.
struct Declaration {
  std::string name;
  std::string type;
  cl_kernel_arg_address_qualifier space = 0;
  bool isReadOnly = false;
};

struct Signature {
  std::string name;
  std::shared_ptr<Build> build;
  std::vector<Declaration> declarations;
};

struct Binding {
  recording::Argument argument;  ///< Without its name, its type and its place in a launch.
  std::weak_ptr<const TrackedMemory> memory;
};

struct KernelState {
  std::shared_ptr<const Signature> signature;
  std::vector<Binding> bindings;
  std::vector<const void*> svmPointers;  ///< Those of clSetKernelExecInfo.
};

std::optional<KernelState> findKernel(cl_kernel kernel);

}  // namespace clscope::recorder
