#pragma once

#include <string_view>

namespace llvm {
class Function;
class Module;
class TargetMachine;
}  // namespace llvm

namespace clscope::compiler {

/// Runs LLVM's own passes, named as for `opt -passes=`. Without a target machine they use generic costs.
/// Two more names: `narrow-indvars` is `indvars` without its widening to 64 bits, and `combine` is `instcombine` where
/// that does not take quadratic time.
void runPasses(llvm::Function& function, std::string_view pipeline, llvm::TargetMachine* machine = nullptr);
void runPasses(llvm::Module& module, std::string_view pipeline, llvm::TargetMachine* machine = nullptr);

}  // namespace clscope::compiler
