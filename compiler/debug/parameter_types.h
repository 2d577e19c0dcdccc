#pragma once

#include <string>
#include <vector>

#include "compiler/debug/debug_info.h"
#include "compiler/program.h"

namespace clscope::compiler {

/// The declared types of a kernel's parameters, which `table` owns. Empty if the program has no such kernel.
std::vector<const SourceType*> parameterTypes(const Program& program, const std::string& kernel, TypeTable& table);

}  // namespace clscope::compiler
