#include "compiler/prepare/entry.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/prepare/abi_values.h"
#include "compiler/program_ir.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

SmallPtrSet<const Constant*, 32> constantsUsedBy(const Function& root) {
  SmallPtrSet<const Constant*, 32> used{&root};
  SmallVector<const Constant*> pending{&root};
  const auto visitOperands = [&](const User& user) {
    for (const Value* operand : user.operand_values()) {
      const auto* constant = dyn_cast<Constant>(operand);
      if (constant != nullptr && !isa<ConstantData>(constant) && used.insert(constant).second) {
        pending.push_back(constant);
      }
    }
  };
  while (!pending.empty()) {
    const Constant* next = pending.pop_back_val();
    visitOperands(*next);
    if (const auto* function = dyn_cast<Function>(next)) {
      for (const Instruction& instruction : instructions(*function)) visitOperands(instruction);
    }
  }
  return used;
}

uint32_t placeImage(KernelLayout& layout) {
  constexpr uint32_t kSizesOffset = offsetof(abi::Image, rowPitch);
  constexpr uint32_t kFormatOffset = offsetof(abi::Image, pixelBytes);
  const uint32_t offset = layout.addLaunchField(kSizesOffset, alignof(abi::Image), Specialise::Never);
  layout.addLaunchField(kFormatOffset - kSizesOffset, 1, Specialise::WhenSteady);
  layout.addLaunchField(sizeof(abi::Image) - kFormatOffset, 1, Specialise::Always);
  return offset;
}

uint32_t placeArgument(KernelLayout& layout, const ArgumentInfo& info, const Argument& parameter) {
  constexpr uint32_t kWord = sizeof(uint64_t);
  switch (info.kind) {
    case ArgumentKind::Buffer: return layout.addLaunchField(kWord, kWord, Specialise::Never);
    case ArgumentKind::Local: return layout.addLaunchField(kWord, kWord, Specialise::WhenSteady);
    case ArgumentKind::Sampler: return layout.addLaunchField(kWord, kWord, Specialise::Always);
    case ArgumentKind::Image: return placeImage(layout);
    case ArgumentKind::Value: break;
  }
  // Integers decide trip counts and strides. Knowing a float saves nothing.
  const bool isInteger = parameter.getType()->isIntOrIntVectorTy();
  return layout.addLaunchField(info.size, std::min<size_t>(info.alignment, kBlockAlignment),
                               isInteger ? Specialise::WhenSteady : Specialise::Never);
}

Value* loadArgument(IRBuilder<>& builder, const ArgumentInfo& info, const Argument& parameter, uint32_t offset) {
  Module& module = *builder.GetInsertBlock()->getModule();
  Constant* field = launchField(module, offset);
  Type* type = parameter.getType();
  const Align alignment = commonAlignment(Align(kBlockAlignment), offset);
  if (info.kind == ArgumentKind::Image) return field;
  if (info.kind == ArgumentKind::Local) {
    return builder.CreatePtrAdd(localMemoryAt(module, 0), builder.CreateLoad(builder.getInt64Ty(), field));
  }
  if (Type* structType = parameter.getParamByValType()) {
    AllocaInst* copy = builder.CreateAlloca(structType);
    copy->setAlignment(std::max(copy->getAlign(), parameter.getParamAlign().valueOrOne()));
    builder.CreateMemCpy(copy, copy->getAlign(), field, alignment, info.size);
    return copy;
  }
  return builder.CreateAlignedLoad(type, field, alignment);
}

}  // namespace

Function& extractKernel(PreparedKernel& kernel) {
  const Module& program = *kernel.program->ir().module;
  const Function* original = program.getFunction(kernel.info->name);
  const auto used = constantsUsedBy(*original);
  ValueToValueMapTy copies;
  kernel.module = CloneModule(program, copies, [&](const GlobalValue* symbol) { return used.contains(symbol); });
  for (const GlobalValue& symbol : program.global_values()) {
    auto* copy = cast<GlobalValue>(copies[&symbol]);
    if (!used.contains(&symbol) && copy->use_empty()) copy->eraseFromParent();
  }
  return *cast<Function>(copies[original]);
}

Function& makeEntry(PreparedKernel& kernel, Function& function) {
  Function* entry = Function::Create(FunctionType::get(Type::getVoidTy(function.getContext()), false),
                                     GlobalValue::ExternalLinkage, abi::kEntry, function.getParent());
  entry->setDoesNotThrow();
  // A GPU's kernel may read through null; what follows must not be taken for unreachable.
  entry->addFnAttr(Attribute::NullPointerIsValid);
  entry->splice(entry->end(), &function);
  entry->setSubprogram(function.getSubprogram());
  function.setSubprogram(nullptr);

  IRBuilder<> builder(function.getContext());
  builder.SetInsertPoint(&entry->getEntryBlock(), entry->getEntryBlock().begin());
  for (Argument& parameter : function.args()) {
    const ArgumentInfo& info = kernel.info->arguments[parameter.getArgNo()];
    const uint32_t offset = placeArgument(kernel.layout, info, parameter);
    kernel.layout.argumentOffsets.push_back(offset);
    parameter.replaceAllUsesWith(loadArgument(builder, info, parameter, offset));
  }
  function.eraseFromParent();
  return *entry;
}

}  // namespace clscope::compiler
