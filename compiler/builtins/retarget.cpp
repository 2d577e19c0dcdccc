#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "compiler/builtins/plain_ir.h"
#include "compiler/target.h"

namespace clscope::compiler {

void retargetToHost(llvm::Module& module) {
  module.setTargetTriple(llvm::Triple(target().triple));
  module.setDataLayout(target().dataLayout);
}

void settleMultiplyAdds(llvm::Function& function) {
  for (llvm::Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (call == nullptr || call->getIntrinsicID() != llvm::Intrinsic::fmuladd) continue;
    llvm::IRBuilder<> builder(call);
    llvm::Value* a = call->getArgOperand(0);
    llvm::Value* b = call->getArgOperand(1);
    llvm::Value* c = call->getArgOperand(2);
    const bool fuses = target().hasFma && !call->getType()->getScalarType()->isHalfTy();
    call->replaceAllUsesWith(fuses ? builder.CreateFMA(a, b, c) : builder.CreateFAdd(builder.CreateFMul(a, b), c));
    call->eraseFromParent();
  }
}

}  // namespace clscope::compiler
