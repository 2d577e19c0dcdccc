#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <initializer_list>

namespace llvm {
class CallInst;
class Function;
class Module;
class Value;
}  // namespace llvm

namespace clscope::compiler {

/// Inlines the calls of every defined function that `wanted` accepts, those that inlining brings in too.
/// Throws std::length_error when the result would pass the limit on a kernel's size.
void inlineCalls(llvm::Function& caller, llvm::function_ref<bool(const llvm::Function&)> wanted);

/// The functions that use one of these symbols, themselves or through the functions that they call.
llvm::SmallPtrSet<const llvm::Function*, 16> functionsReaching(const llvm::Module& module,
                                                               std::initializer_list<const char*> symbols);

/// Whether the value is a call of the function with this name. A name that ends in a dot stands for all that start so.
bool calls(const llvm::Value& value, llvm::StringRef name);

/// The calls of the function with this name, in the order of the caller's text.
llvm::SmallVector<llvm::CallInst*> callsTo(llvm::Function& caller, llvm::StringRef name);

}  // namespace clscope::compiler
