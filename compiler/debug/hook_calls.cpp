#include "compiler/debug/hook_calls.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "compiler/calls.h"
#include "compiler/prepare/abi_values.h"

namespace clscope::compiler {

using namespace llvm;

CallInst* callHook(IRBuilder<>& builder, const char* name, uint32_t contextOffset, ArrayRef<Value*> arguments,
                   bool givesAddress) {
  Module& module = *builder.GetInsertBlock()->getModule();
  Type* word = builder.getInt64Ty();
  Type* generic = pointerInto(builder.getContext(), AddressSpace::Generic);
  SmallVector<Value*> values{builder.CreateLoad(word, groupField(module, contextOffset))};
  for (Value* argument : arguments) {
    values.push_back(argument->getType()->isPointerTy() ? builder.CreateAddrSpaceCast(argument, generic)
                                                        : builder.CreateZExtOrTrunc(argument, word));
  }
  CallInst* call = emitCall(builder, name, givesAddress ? generic : builder.getVoidTy(), values);
  call->setDoesNotThrow();
  return call;
}

SmallVector<CallInst*> hookCalls(Module& module, const char* name) {
  SmallVector<CallInst*> calls;
  if (Function* function = module.getFunction(name)) {
    for (User* user : function->users()) calls.push_back(cast<CallInst>(user));
  }
  return calls;
}

SmallVector<MemoryUse, 2> memoryUses(Instruction& instruction) {
  const auto sizeOf = [&](const Value* value) -> Value* {
    return ConstantInt::get(Type::getInt64Ty(instruction.getContext()),
                            instruction.getDataLayout().getTypeStoreSize(value->getType()));
  };
  const auto operand = [&](unsigned index) { return &instruction.getOperandUse(index); };
  if (isa<LoadInst>(instruction)) return {{operand(0), sizeOf(&instruction), true, false}};
  if (isa<StoreInst>(instruction)) return {{operand(1), sizeOf(instruction.getOperand(0)), false, true}};
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
    return {{operand(0), sizeOf(instruction.getOperand(1)), true, true}};
  }
  if (auto* copy = dyn_cast<MemTransferInst>(&instruction)) {
    return {{operand(1), copy->getLength(), true, false}, {operand(0), copy->getLength(), false, true}};
  }
  if (auto* fill = dyn_cast<MemSetInst>(&instruction)) return {{operand(0), fill->getLength(), false, true}};
  return {};
}

}  // namespace clscope::compiler
