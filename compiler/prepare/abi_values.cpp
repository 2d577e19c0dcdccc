#include "compiler/prepare/abi_values.h"

#include <llvm/IR/Module.h>

#include "compiler/calls.h"
#include "compiler/kernel_layout.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

Constant* addressIn(Module& module, const char* name, AddressSpace space, uint64_t offset) {
  Type* byte = Type::getInt8Ty(module.getContext());
  GlobalVariable* block = module.getNamedGlobal(name);
  if (block == nullptr) {
    block = new GlobalVariable(module, ArrayType::get(byte, 0), space == AddressSpace::Constant,
                               GlobalValue::ExternalLinkage, nullptr, name, nullptr, GlobalValue::NotThreadLocal,
                               static_cast<unsigned>(space));
  }
  block->setAlignment(Align(kBlockAlignment));
  return ConstantExpr::getGetElementPtr(byte, block, ConstantInt::get(Type::getInt64Ty(module.getContext()), offset));
}

}  // namespace

Constant* launchField(Module& module, uint64_t offset) {
  return addressIn(module, abi::kLaunchBlock, AddressSpace::Constant, offset);
}

Constant* groupField(Module& module, uint64_t offset) {
  return addressIn(module, abi::kGroupBlock, AddressSpace::Constant, offset);
}

Constant* localMemoryAt(Module& module, uint64_t offset) {
  return addressIn(module, abi::kLocalMemory, AddressSpace::Local, offset);
}

Value* emitLocalId(IRBuilderBase& builder, unsigned dimension) {
  CallInst* id = emitCall(builder, abi::kLocalId, builder.getInt32Ty(), builder.getInt32(dimension));
  id->setDoesNotAccessMemory();
  id->setDoesNotThrow();
  id->addFnAttr(Attribute::WillReturn);
  return id;
}

std::optional<unsigned> localIdDimension(const Value& value) {
  if (!calls(value, abi::kLocalId)) return std::nullopt;
  return constantArgument(cast<CallInst>(value), 0);
}

}  // namespace clscope::compiler
