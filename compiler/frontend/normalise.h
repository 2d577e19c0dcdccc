#pragma once

namespace llvm {
class CallInst;
class Function;
class IRBuilderBase;
class Module;
class Value;
}  // namespace llvm

namespace clscope::compiler {

/// Turns the SPIR that Clang emits into the IR that ProgramIr describes.
void normalise(llvm::Module& module);

/// Clang's __builtin_sinf and its kin give intrinsics whose results depend on the host or the optimiser. This gives the
/// same in terms that both engines agree on, or null if the call can stay.
llvm::Value* replacementOfIntrinsic(llvm::CallInst& call, llvm::IRBuilderBase& builder);

/// Clang reads and writes a whole vector to reach one lane, and four lanes for a 3-vector. That would lose updates
/// between threads and look like a race. This leaves accesses to the lanes named, except on private vector variables,
/// which stay whole so that they can live in registers.
void narrowVectorAccesses(llvm::Function& function);

}  // namespace clscope::compiler
