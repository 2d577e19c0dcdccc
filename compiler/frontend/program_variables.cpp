#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>

#include "compiler/frontend/executable.h"
#include "compiler/initialisers.h"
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
  const auto storageOf = [&](const GlobalVariable& variable) {
    return bytes_.data() + ir.variableOffsets.find(variable.getName())->second;
  };
  const auto addressOf = [&](const GlobalVariable& variable) {
    return reinterpret_cast<uint64_t>(storageOf(variable));
  };
  for (const GlobalVariable* variable : variables) writeInitialiser(*variable, storageOf(*variable), addressOf);
  return true;
}

}  // namespace clscope::compiler
