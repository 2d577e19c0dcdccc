#include "compiler/builtins/plain_ir.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

namespace clscope::compiler {
namespace {

using namespace llvm;

AttributeSet keep(LLVMContext& context, AttributeSet attributes, std::initializer_list<Attribute::AttrKind> kinds) {
  SmallVector<Attribute> kept;
  for (const Attribute::AttrKind kind : kinds) {
    if (attributes.hasAttribute(kind)) kept.push_back(attributes.getAttribute(kind));
  }
  return AttributeSet::get(context, kept);
}

AttributeList plainAttributes(LLVMContext& context, AttributeList attributes, size_t parameterCount) {
  SmallVector<AttributeSet> parameters;
  for (unsigned i = 0; i < parameterCount; ++i) {
    parameters.push_back(keep(context, attributes.getParamAttrs(i),
                              {Attribute::ByVal, Attribute::StructRet, Attribute::Alignment, Attribute::NoAlias}));
  }
  const AttributeSet function =
      keep(context, attributes.getFnAttrs(), {Attribute::NoUnwind, Attribute::WillReturn, Attribute::NoReturn});
  return AttributeList::get(context, function, {}, parameters);
}

bool isHint(const Instruction& instruction) {
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  return intrinsic != nullptr && (isa<AssumeInst, LifetimeIntrinsic, NoAliasScopeDeclInst>(intrinsic) ||
                                  intrinsic->getIntrinsicID() == Intrinsic::prefetch);
}

/// Clang casts NULL from the generic space, in case another space had a different null.
void foldNullPointers(Instruction& instruction) {
  for (Use& operand : instruction.operands()) {
    const auto* cast = dyn_cast<AddrSpaceCastOperator>(operand);
    if (cast != nullptr && isa<ConstantPointerNull>(cast->getPointerOperand())) {
      operand.set(Constant::getNullValue(operand->getType()));
    }
  }
}

}  // namespace

void removeHints(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (isHint(instruction)) instruction.eraseFromParent();
  }
}

void makePlain(Function& function) {
  if (function.isIntrinsic()) return;
  LLVMContext& context = function.getContext();
  const MemoryEffects effects = function.getMemoryEffects();
  function.setCallingConv(CallingConv::C);
  function.setAttributes(plainAttributes(context, function.getAttributes(), function.arg_size()));
  if (effects.onlyReadsMemory()) function.setMemoryEffects(effects);
  removeHints(function);
  for (Instruction& instruction : instructions(function)) {
    foldNullPointers(instruction);
    if (isa<FPMathOperator>(instruction)) instruction.copyFastMathFlags(FastMathFlags());
    instruction.dropUnknownNonDebugMetadata({LLVMContext::MD_loop, LLVMContext::MD_prof});
    if (auto* call = dyn_cast<CallInst>(&instruction)) {
      call->setCallingConv(CallingConv::C);
      call->setTailCall(false);
      call->setAttributes(plainAttributes(context, call->getAttributes(), call->arg_size()));
    }
  }
}

}  // namespace clscope::compiler
