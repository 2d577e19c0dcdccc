// Steps that bring users' code and the library's into the same form.
#pragma once

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace clscope::compiler {

/// Leaves the C calling convention, and removes the flags, attributes and hints that would let the two engines differ
/// or keep a function from being inlined.
void makePlain(llvm::Function& function);
/// Erases assumptions, lifetimes, alias scopes and prefetches.
void removeHints(llvm::Function& function);

void retargetToHost(llvm::Module& module);

/// Decides, for every mode alike, whether each multiply-add rounds once or twice.
void settleMultiplyAdds(llvm::Function& function);

/// The attribute of each function that is a built-in.
inline constexpr const char* kBuiltinAttribute = "clscope-builtin";

}  // namespace clscope::compiler
