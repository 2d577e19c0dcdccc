#pragma once

#include <llvm/IR/IRBuilder.h>

namespace clscope::compiler {

/// The divisor, or 1 where the processor would trap on it: OpenCL leaves such a quotient open, but forbids the trap.
llvm::Value* safeDivisor(llvm::IRBuilderBase& builder, unsigned opcode, llvm::Value* dividend, llvm::Value* divisor);

/// Gives each integer division and remainder a safe divisor.
void makeDivisionsSafe(llvm::Function& function);

}  // namespace clscope::compiler
