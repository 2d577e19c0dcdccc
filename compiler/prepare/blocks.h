#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/kernel_info.h"

namespace clscope::compiler {

/// Constant addresses inside the three blocks that abi.h describes.
llvm::Constant* launchField(llvm::Module& module, uint64_t offset);
llvm::Constant* groupField(llvm::Module& module, uint64_t offset);
llvm::Constant* localMemoryAt(llvm::Module& module, uint64_t offset);

inline llvm::PointerType* pointerInto(llvm::LLVMContext& context, AddressSpace space) {
  return llvm::PointerType::get(context, static_cast<unsigned>(space));
}

}  // namespace clscope::compiler
