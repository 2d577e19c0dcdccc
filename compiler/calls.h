// Making and finding calls of functions that are known by name: built-ins, primitives, markers and hooks.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <initializer_list>

namespace llvm {
class CallInst;
class Function;
class IRBuilderBase;
class Module;
class Type;
class Value;
}  // namespace llvm

namespace clscope::compiler {

/// Declares the function, with the types of these arguments, if the module has none of this name.
llvm::CallInst* emitCall(llvm::IRBuilderBase& builder, llvm::StringRef name, llvm::Type* result,
                         llvm::ArrayRef<llvm::Value*> arguments = {});
/// The value of an argument that is an integer constant.
uint64_t constantArgument(const llvm::CallInst& call, unsigned index);

/// The functions that use one of these symbols, themselves or through the functions that they call.
llvm::SmallPtrSet<const llvm::Function*, 16> functionsReaching(const llvm::Module& module,
                                                               std::initializer_list<const char*> symbols);

/// Whether the value is a call of the function with this name. A name that ends in a dot stands for all that start so.
bool calls(const llvm::Value& value, llvm::StringRef name);

/// The calls of the function with this name, in the order of the caller's text.
llvm::SmallVector<llvm::CallInst*> callsTo(llvm::Function& caller, llvm::StringRef name);

}  // namespace clscope::compiler
