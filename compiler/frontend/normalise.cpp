#include "compiler/frontend/normalise.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include "compiler/builtins/builtins.h"
#include "compiler/builtins/expansions.h"
#include "compiler/builtins/plain_ir.h"
#include "compiler/calls.h"
#include "compiler/frontend/ast_passes.h"
#include "compiler/kernel_info.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

/// Clang puts a kernel's body in a function with this prefix, and gives the kernel's name to a wrapper.
constexpr StringLiteral kKernelBodyPrefix = "__clang_ocl_kern_imp_";

void removeKernelWrappers(Module& module) {
  std::vector<Function*> bodies;
  for (Function& function : module) {
    if (function.getName().starts_with(kKernelBodyPrefix)) bodies.push_back(&function);
  }
  for (Function* body : bodies) {
    const std::string name = body->getName().drop_front(kKernelBodyPrefix.size()).str();
    if (Function* wrapper = module.getFunction(name)) {
      wrapper->replaceAllUsesWith(body);
      wrapper->eraseFromParent();
    }
    body->setName(name);
    if (DISubprogram* subprogram = body->getSubprogram()) {
      constexpr unsigned kNameOperand = 2;
      subprogram->replaceOperandWith(kNameOperand, MDString::get(module.getContext(), name));
      subprogram->replaceLinkageName(nullptr);
    }
  }
}

class OpaqueTypeRemapper : public ValueMapTypeRemapper {
 public:
  Type* remapType(Type* type) override {
    if (type->isTargetExtTy()) return PointerType::get(type->getContext(), unsigned(AddressSpace::Constant));
    if (auto* array = dyn_cast<ArrayType>(type)) {
      return ArrayType::get(remapType(array->getElementType()), array->getNumElements());
    }
    auto* function = dyn_cast<FunctionType>(type);
    if (function == nullptr) return type;
    SmallVector<Type*> parameters;
    for (Type* parameter : function->params()) parameters.push_back(remapType(parameter));
    return FunctionType::get(remapType(function->getReturnType()), parameters, function->isVarArg());
  }

  bool changes(const Instruction& instruction) {
    const auto changesType = [&](Type* type) { return remapType(type) != type; };
    if (const auto* variable = dyn_cast<AllocaInst>(&instruction)) return changesType(variable->getAllocatedType());
    if (const auto* element = dyn_cast<GEPOperator>(&instruction)) return changesType(element->getSourceElementType());
    if (const auto* call = dyn_cast<CallInst>(&instruction)) return changesType(call->getFunctionType());
    return changesType(instruction.getType()) ||
           any_of(instruction.operands(), [&](const Value* operand) { return changesType(operand->getType()); });
  }
};

void retype(Function& function, FunctionType* type) {
  Function* retyped = Function::Create(type, function.getLinkage(), "", function.getParent());
  retyped->takeName(&function);
  retyped->copyAttributesFrom(&function);
  retyped->setSubprogram(function.getSubprogram());
  retyped->splice(retyped->begin(), &function);
  for (auto [before, after] : zip(function.args(), retyped->args())) {
    before.mutateType(after.getType());
    before.replaceAllUsesWith(&after);
    after.takeName(&before);
  }
  function.replaceAllUsesWith(retyped);
  function.eraseFromParent();
}

/// Replaces the types of images, samplers and events by constant-space pointers.
void lowerOpaqueTypes(Module& module) {
  OpaqueTypeRemapper remapper;
  ValueToValueMapTy unchanged;
  ValueMapper mapper(unchanged, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals, &remapper);
  for (Function& function : make_early_inc_range(module)) {
    for (Instruction& instruction : instructions(function)) {
      if (remapper.changes(instruction)) mapper.remapInstruction(instruction);
    }
    unchanged.clear();
    Type* type = remapper.remapType(function.getFunctionType());
    if (type != function.getFunctionType()) retype(function, cast<FunctionType>(type));
  }
}

/// What a call is replaced by, or null if it stays.
Value* replacementOfCall(CallInst& call, IRBuilder<>& builder) {
  const Function* callee = call.getCalledFunction();
  if (callee == nullptr) return nullptr;
  if (callee->getName() == "__translate_sampler_initializer") {
    return builder.CreateIntToPtr(builder.CreateZExt(call.getArgOperand(0), builder.getInt64Ty()), call.getType());
  }
  if (callee->getName() == kSubscriptCall) {
    emitCall(builder, kArrayIndexMarker, builder.getVoidTy(), {call.getArgOperand(0), call.getArgOperand(1)});
    return call.getArgOperand(0);
  }
  return callee->isIntrinsic() ? replacementOfIntrinsic(call, builder) : nullptr;
}

/// The exactly specified form of an instruction, or null if it has that form.
Value* replacementOf(Instruction& instruction, IRBuilder<>& builder) {
  if (auto* call = dyn_cast<CallInst>(&instruction)) return replacementOfCall(*call, builder);
  if (isa<FPToSIInst, FPToUIInst>(instruction)) {
    return convertToInteger(builder, instruction.getOperand(0), instruction.getType(), isa<FPToSIInst>(instruction));
  }
  if (isa<FPTruncInst>(instruction) && instruction.getType()->getScalarType()->isHalfTy()) {
    return convertToFloat(builder, instruction.getOperand(0), instruction.getType(), Rounding::Nearest);
  }
  return nullptr;
}

void replaceInstructions(Function& function) {
  IRBuilder<> builder(function.getContext());
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    builder.SetInsertPoint(&instruction);
    if (Value* replacement = replacementOf(instruction, builder)) {
      instruction.replaceAllUsesWith(replacement);
      instruction.eraseFromParent();
    }
  }
}

/// A block's literal holds the address of its function, for enqueue_kernel. Clang calls the function directly.
void forgetAddressOfBlock(Function& function) {
  if (!function.getName().contains("_block_invoke")) return;
  function.replaceUsesWithIf(Constant::getNullValue(function.getType()),
                             [](const Use& use) { return !isa<CallInst>(use.getUser()); });
}

/// Where a variable or a function lies is the JIT's choice.
void forgetSections(Module& module) {
  for (GlobalObject& symbol : module.global_objects()) {
    if (!symbol.getName().starts_with("llvm.")) symbol.setSection("");
  }
  for (GlobalVariable& variable : module.globals()) variable.setAttributes({});
}

void settleLinkage(Function& function) {
  // C leaves a plain inline function undefined unless it is inlined.
  if (function.hasAvailableExternallyLinkage()) function.setLinkage(GlobalValue::WeakAnyLinkage);
  // The library's functions must not end up calling the user's overload of the same name.
  if (!function.isDeclaration() && isBuiltinSymbol(function.getName())) function.setName(function.getName() + ".user");
}

}  // namespace

void normalise(Module& module) {
  retargetToHost(module);
  // No kernel can reach it.
  module.setModuleInlineAsm("");
  forgetSections(module);
  removeKernelWrappers(module);
  lowerOpaqueTypes(module);
  for (Function& function : module) {
    makePlain(function);
    settleLinkage(function);
    forgetAddressOfBlock(function);
    replaceInstructions(function);
    settleMultiplyAdds(function);
    narrowVectorAccesses(function);
  }
  expandAtomics(module);
  for (Function& function : make_early_inc_range(module)) {
    if (function.isDeclaration() && function.use_empty()) function.eraseFromParent();
  }
}

}  // namespace clscope::compiler
