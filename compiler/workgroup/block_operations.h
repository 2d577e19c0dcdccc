// Fills and copies of a known length, which vector code does best as loads and stores.
#pragma once

#include <cstdint>
#include <optional>

namespace llvm {
class AllocaInst;
class Function;
}  // namespace llvm

namespace clscope::compiler {

/// The size of every load and store of the variable, if they all have the same and its address goes nowhere else but,
/// if that is allowed, into fills and copies.
std::optional<uint64_t> onlyAccessSize(const llvm::AllocaInst& variable, bool allowsBlocks);

/// Replaces each variable that is only a copy of unchanging memory, such as a struct passed by value, by that memory.
void readCopiesInPlace(llvm::Function& function);

void expandShortBlocks(llvm::Function& function);
/// Makes loops of those that touch a private array which can then be interleaved; see placePrivateMemory. Call it after
/// optimising, which replaces a copy of a constant table by the table.
void expandLongBlocks(llvm::Function& function);

}  // namespace clscope::compiler
