#pragma once

#include "compiler/prepared_kernel.h"

namespace llvm {
class Function;
}

namespace clscope::compiler {

/// Copies the kernel, and what it uses, out of its program into kernel.module.
llvm::Function& extractKernel(PreparedKernel& kernel);

/// Replaces the kernel's function with abi::kEntry, which loads the arguments from the launch block, and lays them out.
llvm::Function& makeEntry(PreparedKernel& kernel, llvm::Function& function);

}  // namespace clscope::compiler
