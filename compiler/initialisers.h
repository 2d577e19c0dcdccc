#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstddef>
#include <cstdint>

namespace llvm {
class GlobalVariable;
}

namespace clscope::compiler {

using AddressOfVariable = llvm::function_ref<uint64_t(const llvm::GlobalVariable&)>;

/// Writes the variable's initial value into zeroed memory. `addressOf` places the variables that it points to.
void writeInitialiser(const llvm::GlobalVariable& variable, std::byte* memory, AddressOfVariable addressOf);

}  // namespace clscope::compiler
