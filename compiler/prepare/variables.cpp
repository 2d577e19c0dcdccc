#include "compiler/prepare/variables.h"

#include <llvm/IR/ReplaceConstant.h>

#include "compiler/prepare/abi_values.h"
#include "compiler/program_ir.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

void placeLocalVariable(PreparedKernel& kernel, GlobalVariable& variable) {
  const DataLayout& dataLayout = kernel.module->getDataLayout();
  const auto size = static_cast<uint32_t>(dataLayout.getTypeAllocSize(variable.getValueType()));
  // Whole vectors of lanes then stay within cache lines.
  const uint64_t alignment = std::max<uint64_t>(dataLayout.getPreferredAlign(&variable).value(), size >= 64 ? 64 : 1);
  const uint32_t offset = kernel.layout.addLocalMemory(size, alignment);
  kernel.localVariables.push_back({variable.getName().str(), offset, size});
  variable.replaceAllUsesWith(localMemoryAt(*kernel.module, offset));
}

void placeProgramVariable(Module& module, GlobalVariable& variable, uint64_t offset) {
  convertUsersOfConstantsToInstructions({&variable});
  SmallDenseMap<Function*, Value*> addresses;
  for (Use& use : make_early_inc_range(variable.uses())) {
    auto* user = dyn_cast<Instruction>(use.getUser());
    if (user == nullptr) continue;
    Value*& address = addresses[user->getFunction()];
    if (address == nullptr) {
      BasicBlock& start = user->getFunction()->getEntryBlock();
      IRBuilder<> builder(&start, start.begin());
      Constant* field = launchField(module, offsetof(abi::LaunchHeader, programVariables));
      address = builder.CreatePtrAdd(builder.CreateLoad(variable.getType(), field), builder.getInt64(offset));
    }
    use.set(address);
  }
  // What is left are other variables' initialisers, which the program's storage already holds.
  variable.replaceAllUsesWith(Constant::getNullValue(variable.getType()));
}

}  // namespace

void placeVariables(PreparedKernel& kernel) {
  const auto& programOffsets = kernel.program->ir().variableOffsets;
  for (GlobalVariable& variable : make_early_inc_range(kernel.module->globals())) {
    if (const auto found = programOffsets.find(std::string_view(variable.getName())); found != programOffsets.end()) {
      placeProgramVariable(*kernel.module, variable, found->second);
      variable.eraseFromParent();
    } else if (variable.getAddressSpace() == static_cast<unsigned>(AddressSpace::Local) && variable.hasInitializer()) {
      placeLocalVariable(kernel, variable);
      variable.eraseFromParent();
    }
  }
}

}  // namespace clscope::compiler
