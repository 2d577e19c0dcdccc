#pragma once

#include <llvm/IR/IRBuilder.h>

namespace clscope::compiler {

/// Inserts a call of a function from hooks.h, with the context as argument 0. Pointers are passed as generic ones and
/// integers as 64 bits. A hook that `givesAddress` returns a generic pointer.
llvm::CallInst* callHook(llvm::IRBuilder<>& builder, const char* name, uint32_t contextOffset,
                         llvm::ArrayRef<llvm::Value*> arguments, bool givesAddress = false);

/// Every call of the function with this name, in any function.
llvm::SmallVector<llvm::CallInst*> hookCalls(llvm::Module& module, const char* name);

struct MemoryUse {
  llvm::Use* pointer;
  llvm::Value* size;
  bool reads;
  bool writes;
};

/// What a load, a store, an atomic or a memory intrinsic touches, sources first.
llvm::SmallVector<MemoryUse, 2> memoryUses(llvm::Instruction& instruction);

}  // namespace clscope::compiler
