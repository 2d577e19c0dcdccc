#pragma once

#include <string_view>

namespace llvm {
class Function;
class Module;
class TargetMachine;
}  // namespace llvm

namespace clscope::compiler {

/// Runs LLVM's own passes, named as for `opt -passes=`. Without a target machine they use generic costs.
/// One more name, `narrow-indvars`, is `indvars` without its widening to 64 bits.
void runPasses(llvm::Function& function, std::string_view pipeline, llvm::TargetMachine* machine = nullptr);
void runPasses(llvm::Module& module, std::string_view pipeline, llvm::TargetMachine* machine = nullptr);

}  // namespace clscope::compiler
