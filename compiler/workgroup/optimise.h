#pragma once

namespace llvm {
class Function;
class TargetMachine;
}  // namespace llvm

namespace clscope::compiler {

/// Optimises the code of one work-item. `forVectors` keeps to what leaves its control flow structured, its indices
/// narrow and its values scalar.
void optimiseWorkItem(llvm::Function& entry, bool forVectors, bool unrollsEagerly, llvm::TargetMachine& machine);

/// Optimises the code of a whole group, as the last step before machine code.
void optimiseGroup(llvm::Function& function, unsigned lanes, llvm::TargetMachine& machine);

}  // namespace clscope::compiler
