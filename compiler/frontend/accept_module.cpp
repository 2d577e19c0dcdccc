#include "compiler/frontend/accept_module.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include "compiler/frontend/ast_passes.h"

namespace clscope::compiler {

bool acceptNames(const llvm::Module& module, std::string& log) {
  for (const llvm::GlobalValue& symbol : module.global_values()) {
    if (symbol.getName().starts_with("__clscope") && symbol.getName() != kSubscriptCall) {
      log += "error: the name '" + symbol.getName().str() + "' is reserved\n";
      return false;
    }
  }
  return true;
}

bool acceptCode(const llvm::Module& module, std::string& log) {
  std::string faults;
  llvm::raw_string_ostream stream(faults);
  bool hasBrokenDebugInfo = false;
  if (!llvm::verifyModule(module, &stream, &hasBrokenDebugInfo)) return true;
  log += "error: the program uses an extension of Clang's that does not work in OpenCL C: " +
         faults.substr(0, faults.find('\n')) + '\n';
  return false;
}

}  // namespace clscope::compiler
