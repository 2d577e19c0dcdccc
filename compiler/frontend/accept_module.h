#pragma once

#include <string>

namespace llvm {
class Module;
}

namespace clscope::compiler {

/// Refuses, in `log`, the names that only clscope's own code may have.
bool acceptNames(const llvm::Module& module, std::string& log);

/// Refuses, in `log`, invalid IR, which some of Clang's extensions give in OpenCL C. LLVM would take it on trust.
bool acceptCode(const llvm::Module& module, std::string& log);

}  // namespace clscope::compiler
