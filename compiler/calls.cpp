#include "compiler/calls.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace clscope::compiler {

using namespace llvm;

CallInst* emitCall(IRBuilderBase& builder, StringRef name, Type* result, ArrayRef<Value*> arguments) {
  const auto types = map_to_vector(arguments, [](const Value* argument) { return argument->getType(); });
  Module* module = builder.GetInsertBlock()->getModule();
  return builder.CreateCall(module->getOrInsertFunction(name, FunctionType::get(result, types, false)), arguments);
}

uint64_t constantArgument(const CallInst& call, unsigned index) {
  return cast<ConstantInt>(call.getArgOperand(index))->getZExtValue();
}

SmallPtrSet<const Function*, 16> functionsReaching(const Module& module, std::initializer_list<const char*> symbols) {
  SmallVector<const Value*> pending;
  for (const char* name : symbols) {
    if (const GlobalValue* symbol = module.getNamedValue(name)) pending.push_back(symbol);
  }
  SmallPtrSet<const Function*, 16> functions;
  while (!pending.empty()) {
    for (const User* user : pending.pop_back_val()->users()) {
      if (const auto* instruction = dyn_cast<Instruction>(user)) {
        if (functions.insert(instruction->getFunction()).second) pending.push_back(instruction->getFunction());
      } else if (!isa<GlobalValue>(user)) {
        pending.push_back(user);
      }
    }
  }
  return functions;
}

bool calls(const Value& value, StringRef name) {
  const auto* call = dyn_cast<CallInst>(&value);
  const StringRef callee = call == nullptr ? "" : call->getCalledOperand()->getName();
  return name.ends_with('.') ? callee.starts_with(name) : callee == name;
}

SmallVector<CallInst*> callsTo(Function& caller, StringRef name) {
  SmallVector<CallInst*> calls;
  const Function* callee = caller.getParent()->getFunction(name);
  if (callee == nullptr) return calls;
  for (Instruction& instruction : instructions(caller)) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (call != nullptr && call->getCalledOperand() == callee) calls.push_back(call);
  }
  return calls;
}

}  // namespace clscope::compiler
