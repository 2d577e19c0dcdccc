#pragma once

#include <string>

#include "compiler/workgroup/lower_kernel.h"

namespace clscope::compiler {

struct MachineCode {
  std::string object;
  LoweredKernel description;
};

/// The kernel's module as bitcode, so that it can be compiled in a context of its own, without its program's lock.
std::string bitcodeOf(const PreparedKernel& kernel);

MachineCode generateMachineCode(std::string_view bitcode, const PreparedKernel& kernel,
                                const Specialisation& specialisation, CodeStyle style);

}  // namespace clscope::compiler
