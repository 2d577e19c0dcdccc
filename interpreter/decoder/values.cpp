// Registers, constants and global variables.
#include <llvm/IR/Constants.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Support/raw_ostream.h>

#include <stdexcept>

#include "compiler/initialisers.h"
#include "interpreter/decoder/decoder.h"

namespace clscope::interpreter {

void unsupported(const llvm::Value& value) {
  std::string message = "the interpreter cannot run: ";
  if (llvm::isa<llvm::Function>(value)) {
    message += "a block or a pointer to the function " + value.getName().str();
  } else {
    llvm::raw_string_ostream(message) << value;
  }
  throw std::runtime_error(message);
}

Parts Decoder::partsOf(llvm::Type* type) const {
  Parts parts;
  if (!type->isVoidTy()) appendParts(type, 0, parts);
  return parts;
}

void Decoder::appendParts(llvm::Type* type, uint64_t offset, Parts& parts) const {
  if (auto* structure = llvm::dyn_cast<llvm::StructType>(type)) {
    const llvm::StructLayout* members = layout_.getStructLayout(structure);
    for (unsigned i = 0; i < structure->getNumElements(); ++i) {
      appendParts(structure->getElementType(i), offset + members->getElementOffset(i), parts);
    }
  } else if (auto* array = llvm::dyn_cast<llvm::ArrayType>(type)) {
    const uint64_t stride = layout_.getTypeAllocSize(array->getElementType());
    for (uint64_t i = 0; i < array->getNumElements(); ++i) {
      appendParts(array->getElementType(), offset + (i * stride), parts);
    }
  } else if (auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) {
    const uint64_t stride = layout_.getTypeStoreSize(vector->getElementType());
    for (uint64_t i = 0; i < vector->getNumElements(); ++i) {
      appendParts(vector->getElementType(), offset + (i * stride), parts);
    }
  } else {
    const unsigned bits = layout_.getTypeSizeInBits(type);
    for (unsigned done = 0; done < bits; done += kWordBits) {
      parts.push_back({std::min(kWordBits, bits - done), offset + (done / 8)});
    }
  }
}

Register Decoder::newRegister() {
  code_.initialRegisters.push_back(0);
  return code_.initialRegisters.size() - 1;
}

Registers Decoder::newRegisters(size_t count) {
  Registers registers(count);
  for (Register& each : registers) each = newRegister();
  return registers;
}

Register Decoder::constant(Word value) {
  if (value == 0) return kZero;
  const auto [entry, isNew] = constants_.try_emplace(value);
  if (isNew) {
    entry->second = newRegister();
    code_.initialRegisters.back() = value;
  }
  return entry->second;
}

Binding Decoder::bindingOf(const llvm::Value* value) {
  if (const auto found = bindings_.find(value); found != bindings_.end()) return found->second;
  const auto* fixed = llvm::dyn_cast<llvm::Constant>(value);
  if (fixed == nullptr) unsupported(*value);
  const llvm::SaveAndRestore prologue(inPrologue_, true);
  bind(*value, decodeConstant(*fixed));
  return bindings_[value];
}

void Decoder::bind(const llvm::Value& value, Registers registers, int32_t displacement) {
  bindings_[&value] = {std::move(registers), displacement, inPrologue_};
}

Registers Decoder::decodeConstant(const llvm::Constant& value) {
  llvm::Type* type = value.getType();
  if (value.isNullValue() || llvm::isa<llvm::UndefValue>(value)) return Registers(partsOf(type).size(), kZero);
  if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&value)) return {addressOf(*variable)};
  if (const auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(&value)) {
    const llvm::unique_value instruction(expression->getAsInstruction());
    decodeInstruction(*llvm::cast<llvm::Instruction>(instruction.get()));
    Registers registers = registersOf(instruction.get());
    bindings_.erase(instruction.get());
    return registers;
  }

  Registers registers;
  if (type->isAggregateType() || type->isVectorTy()) {
    const size_t count = partsOf(type).size();
    for (unsigned i = 0; registers.size() < count; ++i) registers.append(registersOf(value.getAggregateElement(i)));
    return registers;
  }
  if (!llvm::isa<llvm::ConstantInt, llvm::ConstantFP>(value)) unsupported(value);
  const auto* number = llvm::dyn_cast<llvm::ConstantFP>(&value);
  const llvm::APInt bits = number != nullptr ? number->getValue().bitcastToAPInt() : value.getUniqueInteger();
  for (unsigned i = 0; i < bits.getNumWords(); ++i) registers.push_back(constant(bits.getRawData()[i]));
  return registers;
}

Register Decoder::addressOf(const llvm::GlobalVariable& variable) {
  if (variable.getName() == abi::kLaunchBlock) return kLaunchBlock;
  if (variable.getName() == abi::kGroupBlock) return kGroupBlock;
  if (variable.getName() == abi::kLocalMemory) return kLocalMemory;
  if (!variable.hasInitializer()) unsupported(variable);

  const llvm::Align alignment = layout_.getPreferredAlign(&variable);
  const size_t size = layout_.getTypeAllocSize(variable.getValueType());
  const auto& storage = code_.globalStorage.emplace_back(std::make_unique<std::byte[]>(size + alignment.value()));
  const Word address = llvm::alignAddr(storage.get(), alignment);
  code_.globalVariables.emplace_back(addressIn<std::byte>(address), size);
  // Bound first, because the initialiser may point back at the variable.
  bind(variable, {constant(address)});
  compiler::writeInitialiser(variable, addressIn<std::byte>(address), [this](const llvm::GlobalVariable& target) {
    const Register holder = registerOf(&target);
    return code_.initialRegisters[holder];
  });
  return constant(address);
}

void Decoder::emit(const Instruction& instruction) {
  (inPrologue_ ? code_.groupPrologue : code_.instructions).push_back(instruction);
}

Register Decoder::emitValue(Instruction instruction) {
  instruction.result = newRegister();
  emit(instruction);
  return instruction.result;
}

Registers Decoder::emitLanes(Instruction pattern, llvm::ArrayRef<const llvm::Value*> operands) {
  constexpr std::array kFields{&Instruction::a, &Instruction::b, &Instruction::c};
  llvm::SmallVector<Registers, kFields.size()> sources;
  size_t lanes = 0;
  for (const llvm::Value* operand : operands) {
    lanes = std::max(lanes, sources.emplace_back(registersOf(operand)).size());
  }
  Registers results;
  for (size_t lane = 0; lane < lanes; ++lane) {
    for (size_t i = 0; i < sources.size(); ++i) pattern.*kFields.at(i) = sources[i][lane * sources[i].size() / lanes];
    results.push_back(emitValue(pattern));
  }
  return results;
}

void Decoder::emitMoves(const Registers& to, const Registers& from) {
  // The moves happen at once, so a source that an earlier move overwrites is set aside first.
  Registers sources = from;
  for (size_t i = 0; i < to.size(); ++i) {
    if (llvm::is_contained(llvm::ArrayRef(to).take_front(i), from[i])) {
      sources[i] = emitValue({.run = kMove, .a = from[i]});
    }
  }
  for (size_t i = 0; i < to.size(); ++i) {
    if (to[i] != sources[i]) emit({.run = kMove, .result = to[i], .a = sources[i]});
  }
}

}  // namespace clscope::interpreter
