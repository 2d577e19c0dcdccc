#include "compiler/prepare/inlining.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <stdexcept>

namespace clscope::compiler {

using namespace llvm;

void inlineCalls(Function& caller, function_ref<bool(const Function&)> wanted) {
  constexpr size_t kMaxInstructions = 4'000'000;

  SmallVector<CallBase*> calls;
  for (Instruction& instruction : instructions(caller)) {
    if (auto* call = dyn_cast<CallInst>(&instruction)) calls.push_back(call);
  }
  size_t size = caller.getInstructionCount();
  // Last call first: inlining moves all that follows a call into a new block.
  while (!calls.empty()) {
    CallBase* call = calls.pop_back_val();
    const Function* callee = call->getCalledFunction();
    if (callee == nullptr || callee->isDeclaration() || !wanted(*callee)) continue;
    size += callee->getInstructionCount();
    if (size > kMaxInstructions) throw std::length_error("the kernel has over 4 million instructions once inlined");
    InlineFunctionInfo inlined;
    InlineFunction(*call, inlined, /*MergeAttributes=*/false, /*CalleeAAR=*/nullptr, /*InsertLifetime=*/false);
    calls.append(inlined.InlinedCallSites);
  }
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
