#pragma once

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace clscope::compiler {

/// Defines every built-in that the module declares, and those that they need, as internal functions without debug
/// information. It may be called again after more declarations were added.
///
/// A __local variable of the library, such as a collective's scratch space, has a name that starts with "__clscope".
void linkBuiltins(llvm::Module& module);

/// Whether the function came from linkBuiltins, or is a declaration that it would define.
bool isBuiltin(const llvm::Function& function);

}  // namespace clscope::compiler
