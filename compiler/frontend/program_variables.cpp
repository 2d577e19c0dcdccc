#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Operator.h>

#include <cstring>

#include "compiler/frontend/executable.h"
#include "compiler/kernel_layout.h"
#include "compiler/program.h"
#include "compiler/program_ir.h"

namespace clscope::compiler {
namespace {

using namespace llvm;
using VariableSet = SmallSetVector<GlobalVariable*, 8>;

/// Adds the variables whose address an initialiser holds.
void addReferenced(Constant& constant, VariableSet& variables) {
  if (auto* variable = dyn_cast<GlobalVariable>(&constant)) {
    variables.insert(variable);
  } else {
    for (Value* operand : constant.operands()) addReferenced(*cast<Constant>(operand), variables);
  }
}

/// Adds the variables whose initialiser holds this address.
void addReferring(Constant& constant, VariableSet& variables) {
  for (User* user : constant.users()) {
    if (auto* variable = dyn_cast<GlobalVariable>(user)) {
      variables.insert(variable);
    } else if (auto* outer = dyn_cast<Constant>(user)) {
      addReferring(*outer, variables);
    }
  }
}

/// The global-space variables, and the constants that an address ties to them: those need one fixed place too.
VariableSet sharedVariables(Module& module) {
  VariableSet variables;
  for (GlobalVariable& variable : module.globals()) {
    if (variable.getAddressSpace() == unsigned(AddressSpace::Global) && variable.hasInitializer() &&
        !variable.getName().starts_with("llvm.")) {
      variables.insert(&variable);
    }
  }
  for (size_t i = 0; i < variables.size(); ++i) {
    if (variables[i]->hasInitializer()) addReferenced(*variables[i]->getInitializer(), variables);
    addReferring(*variables[i], variables);
  }
  return variables;
}

/// Writes initialisers into zeroed storage.
class Initialiser {
 public:
  Initialiser(const ProgramIr& ir, std::byte* base) : ir_(ir), layout_(ir.module->getDataLayout()), base_(base) {}

  void write(const Constant& value, uint64_t offset) const {
    if (value.isNullValue() || isa<UndefValue>(value)) return;
    if (const auto* data = dyn_cast<ConstantDataSequential>(&value)) {
      std::memcpy(base_ + offset, data->getRawDataValues().data(), data->getRawDataValues().size());
    } else if (value.getType()->isAggregateType() || value.getType()->isVectorTy()) {
      auto* record = dyn_cast<StructType>(value.getType());
      for (unsigned i = 0; const Constant* element = value.getAggregateElement(i); ++i) {
        write(*element, offset + (record != nullptr ? layout_.getStructLayout(record)->getElementOffset(i)
                                                    : i * layout_.getTypeAllocSize(element->getType())));
      }
    } else {
      const uint64_t bits = bitsOf(value);
      std::memcpy(base_ + offset, &bits, std::min<size_t>(sizeof bits, layout_.getTypeStoreSize(value.getType())));
    }
  }

 private:
  uint64_t bitsOf(const Constant& value) const {
    if (const auto* integer = dyn_cast<ConstantInt>(&value)) return integer->getLimitedValue();
    if (const auto* real = dyn_cast<ConstantFP>(&value)) return real->getValue().bitcastToAPInt().getLimitedValue();
    if (isa<GlobalVariable>(value)) {
      return reinterpret_cast<uint64_t>(base_) + ir_.variableOffsets.find(value.getName())->second;
    }
    const auto* expression = dyn_cast<ConstantExpr>(&value);
    if (expression == nullptr) return 0;
    APInt offset(64, 0);
    if (const auto* element = dyn_cast<GEPOperator>(expression)) element->accumulateConstantOffset(layout_, offset);
    return bitsOf(*expression->getOperand(0)) + offset.getZExtValue();
  }

  const ProgramIr& ir_;
  const DataLayout& layout_;
  std::byte* base_;
};

}  // namespace

bool ProgramVariables::allocate(ProgramIr& ir, std::string& log) {
  const DataLayout& layout = ir.module->getDataLayout();
  const VariableSet variables = sharedVariables(*ir.module);
  if (variables.empty()) return true;
  uint64_t size = 0;
  Align blockAlignment(kBlockAlignment);
  for (GlobalVariable* variable : variables) {
    if (!variable->hasName()) variable->setName("literal");
    const std::string name = variable->getName().str();
    if (!variable->hasInitializer()) {
      log += "error: undefined variable '" + name + "'\n";
      return false;
    }
    const Align alignment = layout.getPreferredAlign(variable);
    blockAlignment = std::max(blockAlignment, alignment);
    size = alignTo(size, alignment);
    ir.variableOffsets[name] = size;
    size += layout.getTypeAllocSize(variable->getValueType());
    if (size > kMaxProgramVariableBytes) {
      log += "error: with '" + name + "', the program's variables exceed the limit of " +
             std::to_string(kMaxProgramVariableBytes) + " bytes\n";
      return false;
    }
  }
  storage_.resize(size + blockAlignment.value());
  bytes_ = std::span(storage_).subspan(offsetToAlignedAddr(storage_.data(), blockAlignment), size);
  const Initialiser initialiser(ir, bytes_.data());
  for (const GlobalVariable* variable : variables) {
    initialiser.write(*variable->getInitializer(), ir.variableOffsets.find(variable->getName())->second);
  }
  return true;
}

}  // namespace clscope::compiler
