// What abi.h describes, as LLVM values.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/kernel_info.h"

namespace clscope::compiler {

/// Constant addresses inside the three blocks.
llvm::Constant* launchField(llvm::Module& module, uint64_t offset);
llvm::Constant* groupField(llvm::Module& module, uint64_t offset);
llvm::Constant* localMemoryAt(llvm::Module& module, uint64_t offset);

/// A call of abi::kLocalId.
llvm::Value* emitLocalId(llvm::IRBuilderBase& builder, unsigned dimension);
/// The dimension, if the value is such a call.
std::optional<unsigned> localIdDimension(const llvm::Value& value);

inline llvm::PointerType* pointerInto(llvm::LLVMContext& context, AddressSpace space) {
  return llvm::PointerType::get(context, static_cast<unsigned>(space));
}

}  // namespace clscope::compiler
