#include "compiler/prepare/inlining.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <stdexcept>

namespace clscope::compiler {

using namespace llvm;

void inlineCalls(Function& caller, function_ref<bool(const Function&)> wanted) {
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

}  // namespace clscope::compiler
