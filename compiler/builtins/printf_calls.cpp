#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/builtins/expansions.h"
#include "compiler/builtins/plain_ir.h"
#include "compiler/builtins/printf_arguments.h"

namespace clscope::compiler {
namespace {

using namespace llvm;
using Kind = PrintfArgument::Kind;

/// Gives the values that stand for one argument: its PrintfArgument, then its lanes.
void pack(IRBuilderBase& builder, Value* value, SmallVectorImpl<Value*>& packed) {
  Kind kind = value->getType()->isFPOrFPVectorTy() ? Kind::Float : Kind::Integer;
  if (auto* pointer = dyn_cast<PointerType>(value->getType())) {
    kind = pointer->getAddressSpace() == unsigned(AddressSpace::Constant) ? Kind::ConstantPointer : Kind::Pointer;
    value = builder.CreatePtrToInt(value, builder.getInt64Ty());
  } else if (value->getType()->getScalarType()->isHalfTy()) {
    value = builder.CreateFPExt(value, value->getType()->getWithNewType(builder.getFloatTy()));
  }
  const auto* vector = dyn_cast<FixedVectorType>(value->getType());
  const unsigned laneBytes = value->getType()->getScalarSizeInBits() / 8;
  unsigned lanes = vector != nullptr ? vector->getNumElements() : 1;
  if (!is_contained({1, 2, 4, 8}, laneBytes) || lanes > UINT8_MAX) {
    kind = Kind::Other;
    lanes = 0;
  }
  packed.append({builder.getInt8(uint8_t(kind)), builder.getInt8(laneBytes), builder.getInt8(lanes)});
  for (unsigned lane = 0; lane < lanes; ++lane) {
    packed.push_back(vector != nullptr ? builder.CreateExtractElement(value, lane) : value);
  }
}

Function* definePrinter(Module& module, FunctionType* type) {
  Function* printer = Function::Create(type, GlobalValue::InternalLinkage, "printf.fixed", module);
  printer->addFnAttr(kBuiltinAttribute);
  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", printer));
  AllocaInst* buffer = builder.CreateAlloca(builder.getInt8Ty());
  SmallVector<Value*> packed;
  for (Argument& argument : drop_begin(printer->args())) pack(builder, &argument, packed);
  packed.append(sizeof(PrintfArgument), builder.getInt8(uint8_t(Kind::End)));
  uint64_t size = 0;
  for (Value* value : packed) {
    builder.CreateAlignedStore(value, builder.CreateConstGEP1_64(builder.getInt8Ty(), buffer, size), Align(1));
    size += value->getType()->getScalarSizeInBits() / 8;
  }
  buffer->setAllocatedType(ArrayType::get(builder.getInt8Ty(), size));
  builder.CreateRet(callBuiltin(builder, "__clscope_printf", builder.getInt32Ty(), {printer->getArg(0), buffer}));
  return printer;
}

}  // namespace

void expandPrintf(Module& module) {
  Function* variadic = module.getFunction("printf");
  if (variadic == nullptr || !variadic->isDeclaration()) return;
  DenseMap<FunctionType*, Function*> printers;
  for (User* user : make_early_inc_range(variadic->users())) {
    auto* call = cast<CallInst>(user);
    const auto types = map_to_vector(call->args(), [](const Value* argument) { return argument->getType(); });
    FunctionType* type = FunctionType::get(call->getType(), types, false);
    Function*& printer = printers[type];
    if (printer == nullptr) printer = definePrinter(module, type);
    call->setCalledFunction(printer);
    call->setAttributes({});
  }
  variadic->eraseFromParent();
}

}  // namespace clscope::compiler
