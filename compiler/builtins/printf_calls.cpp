#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <llvm/Analysis/ValueTracking.h>
#include "compiler/builtins/expansions.h"
#include "compiler/builtins/plain_ir.h"
#include "compiler/builtins/printf_arguments.h"
#include "compiler/calls.h"

namespace clscope::compiler {
namespace {

using namespace llvm;
using Kind = PrintfArgument::Kind;

constexpr uint64_t kWholeString = UINT64_MAX;

bool mayBeString(const Value& value) {
  return value.getType()->isPointerTy() &&
         value.getType()->getPointerAddressSpace() == unsigned(AddressSpace::Constant);
}

/// For each argument, how many characters the format prints of it.
SmallVector<uint64_t> charactersPrinted(StringRef format) {
  SmallVector<uint64_t> counts;
  while (true) {
    format = format.split('%').second;
    const size_t letter = format.find_first_of("%aAcdeEfFgGiopsuxX");
    if (letter == StringRef::npos) return counts;
    const StringRef modifiers = format.take_front(letter);
    uint64_t precision = 0;
    if (modifiers.split('.').second.getAsInteger(10, precision)) precision = kWholeString;
    counts.append(modifiers.count('*'), 0);
    if (format[letter] != '%') counts.push_back(format[letter] == 's' ? precision : 0);
    format = format.drop_front(letter + 1);
  }
}

/// Adds before the call what counts the characters of a string, up to `most`.
Value* measureString(CallInst& call, Value* string, uint64_t most) {
  IRBuilder<> builder(&call);
  if (most == 0) return builder.getInt64(0);
  if (StringRef known; getConstantStringInfo(string, known, /*TrimAtNul=*/false) && known.contains('\0')) {
    return builder.getInt64(known.find('\0'));
  }
  BasicBlock* before = call.getParent();
  BasicBlock* loop = before->splitBasicBlock(&call);
  BasicBlock* after = loop->splitBasicBlock(&call);
  loop->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(loop);
  PHINode* index = builder.CreatePHI(builder.getInt64Ty(), 2);
  Value* goesOn = builder.CreateIsNotNull(builder.CreateLoad(builder.getInt8Ty(), builder.CreatePtrAdd(string, index)));
  Value* length = builder.CreateAdd(index, builder.CreateZExt(goesOn, index->getType()));
  builder.CreateCondBr(builder.CreateAnd(goesOn, builder.CreateICmpULT(length, builder.getInt64(most))), loop, after);
  index->addIncoming(builder.getInt64(0), before);
  index->addIncoming(length, loop);
  return length;
}

SmallVector<Value*> argumentsWithLengths(CallInst& call) {
  StringRef format;
  SmallVector<uint64_t> counts{kWholeString};
  const bool isKnown = getConstantStringInfo(call.getArgOperand(0), format);
  counts.append(charactersPrinted(format));
  counts.resize(call.arg_size(), isKnown ? 0 : kWholeString);

  SmallVector<Value*> arguments;
  for (const auto [argument, count] : zip(call.args(), counts)) {
    arguments.push_back(argument);
    if (mayBeString(*argument)) arguments.push_back(measureString(call, argument, count));
  }
  return arguments;
}

/// Gives the values that stand for one argument: its PrintfArgument, then its lanes.
void pack(IRBuilderBase& builder, Value* value, SmallVectorImpl<Value*>& packed) {
  Kind kind = value->getType()->isFPOrFPVectorTy() ? Kind::Float : Kind::Integer;
  if (value->getType()->isPointerTy()) {
    kind = mayBeString(*value) ? Kind::ConstantPointer : Kind::Pointer;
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
  builder.CreateRet(emitCall(builder, "__clscope_printf", builder.getInt32Ty(), {printer->getArg(0), buffer}));
  return printer;
}

}  // namespace

void expandPrintf(Module& module) {
  Function* variadic = module.getFunction("printf");
  if (variadic == nullptr || !variadic->isDeclaration()) return;
  DenseMap<FunctionType*, Function*> printers;
  for (User* user : make_early_inc_range(variadic->users())) {
    auto* call = cast<CallInst>(user);
    const SmallVector<Value*> arguments = argumentsWithLengths(*call);
    const auto types = map_to_vector(arguments, [](const Value* argument) { return argument->getType(); });
    FunctionType* type = FunctionType::get(call->getType(), types, false);
    Function*& printer = printers[type];
    if (printer == nullptr) printer = definePrinter(module, type);
    call->replaceAllUsesWith(IRBuilder<>(call).CreateCall(printer, arguments));
    call->eraseFromParent();
  }
  variadic->eraseFromParent();
}

}  // namespace clscope::compiler
