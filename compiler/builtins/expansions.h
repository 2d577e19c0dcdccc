// Built-ins that are written as IR, on demand: there are too many overloads to keep, or OpenCL C cannot express them.
#pragma once

#include <optional>

#include "compiler/builtins/signature.h"

namespace llvm {
class Function;
class IRBuilderBase;
class Module;
class Type;
class Value;
}  // namespace llvm

namespace clscope::compiler {

/// A family of built-ins.
struct Expansion {
  bool (*covers)(const Signature& signature);
  /// Emits the body of `function`, and gives the value to return, if there is one.
  llvm::Value* (*emit)(llvm::IRBuilderBase& builder, llvm::Function& function, const Signature& signature);
};

extern const Expansion kConversions;
extern const Expansion kVectorLoads;
extern const Expansion kVectorStores;
extern const Expansion kShuffles;
extern const Expansion kComparisons;
extern const Expansion kSelections;
extern const Expansion kAsyncCopies;
/// Overloads for half, from the library's for float.
extern const Expansion kHalfOverloads;
/// Overloads for vectors and for every address space, from those for scalars and private memory.
extern const Expansion kLaneOverloads;

/// Whether the embedded library defines exactly this symbol.
bool isInLibrary(std::string_view symbol);

/// Replaces the calls of atomics and fences by instructions.
void expandAtomics(llvm::Module& module);

/// Replaces each call of printf by one of a built-in that takes the same arguments and is not variadic.
void expandPrintf(llvm::Module& module);

enum class Rounding { Nearest, TowardZero, Up, Down };

/// Reads an optional "_rte", "_rtz", "_rtp" or "_rtn", which must be all of the text.
std::optional<Rounding> parseRounding(std::string_view suffix, Rounding whenEmpty);

/// The same bits, as integers.
llvm::Value* bitsOf(llvm::IRBuilderBase& builder, llvm::Value* value);

/// From one floating-point type to another.
llvm::Value* convertToFloat(llvm::IRBuilderBase& builder, llvm::Value* value, llvm::Type* type, Rounding rounding);

/// Truncates and saturates. NaN gives 0.
llvm::Value* convertToInteger(llvm::IRBuilderBase& builder, llvm::Value* value, llvm::Type* type, bool isSigned);

}  // namespace clscope::compiler
