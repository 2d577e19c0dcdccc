#include "compiler/workgroup/scratch.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <stdexcept>

#include "compiler/prepare/abi_values.h"
#include "compiler/workgroup/block_operations.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

/// Multiplies every offset from `pointer` by `factor`.
void spreadOffsets(Value* pointer, uint64_t factor, Align alignment) {
  for (User* user : to_vector(pointer->users())) {
    auto* instruction = cast<Instruction>(user);
    if (isa<LoadInst, StoreInst>(instruction)) {
      setLoadStoreAlignment(instruction, alignment);
      continue;
    }
    spreadOffsets(instruction, factor, alignment);
    if (!isa<GetElementPtrInst>(instruction)) continue;
    IRBuilder<> builder(instruction);
    Value* offset = emitGEPOffset(&builder, instruction->getDataLayout(), instruction, /*NoAssumptions=*/true);
    Value* spread = builder.Insert(
        GetElementPtrInst::Create(builder.getInt8Ty(), pointer, builder.CreateMul(offset, builder.getInt64(factor))));
    instruction->replaceAllUsesWith(spread);
    instruction->eraseFromParent();
  }
}

}  // namespace

Scratch::Scratch(Module& module, const GroupShape& group, Tile tile, bool hasBarriers)
    : symbol_(new GlobalVariable(module, ArrayType::get(Type::getInt8Ty(module.getContext()), 0), false,
                                 GlobalValue::ExternalLinkage, nullptr, kSymbol)),
      group_(group),
      tile_(tile),
      hasBarriers_(hasBarriers),
      slotsPerRow_(hasBarriers ? alignTo(group.largest[0], tile.columns) : tile.columns),
      slotCount_(uint64_t{slotsPerRow_} * (hasBarriers ? group.largest[1] * group.largest[2] : tile.rows)) {
  symbol_->setAlignment(Align(kBlockAlignment));
}

Value* Scratch::emitSlot(IRBuilderBase& builder) const {
  Value* column = emitLocalId(builder, 0);
  Value* row = emitLocalId(builder, 1);
  if (hasBarriers_) {
    row = builder.CreateNSWAdd(builder.CreateNSWMul(emitLocalId(builder, 2), builder.getInt32(group_.largest[1])), row);
  } else {
    column = builder.CreateAnd(column, tile_.columns - 1);
    row = builder.CreateAnd(row, tile_.rows - 1);
  }
  Value* slot = builder.CreateNSWAdd(builder.CreateNSWMul(row, builder.getInt32(slotsPerRow_)), column);
  return builder.CreateSExt(slot, builder.getInt64Ty());
}

uint64_t Scratch::allocate(uint64_t bytes) {
  constexpr uint64_t kLimit = uint64_t{1} << 31;
  const uint64_t offset = alignTo(end_, kBlockAlignment);
  end_ = offset + bytes;
  if (bytes > kLimit || end_ > kLimit) throw std::length_error("a work-group needs over 2 GiB of private memory");
  return offset;
}

Constant* Scratch::addressAt(uint64_t offset) const {
  LLVMContext& context = symbol_->getContext();
  return ConstantExpr::getGetElementPtr(Type::getInt8Ty(context), symbol_,
                                        ConstantInt::get(Type::getInt64Ty(context), offset));
}

void placePrivateMemory(Function& function, Scratch& scratch, Tile tile) {
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : instructions(function)) {
    if (auto* variable = dyn_cast<AllocaInst>(&instruction)) variables.push_back(variable);
  }
  for (AllocaInst* variable : variables) {
    const std::optional<TypeSize> size = variable->getAllocationSize(function.getDataLayout());
    if (!size) throw std::length_error("the kernel allocates private memory of a size that is not constant");
    const uint64_t bytes = alignTo(*size, variable->getAlign());
    const std::optional<uint64_t> element =
        tile.lanes() > 1 ? onlyAccessSize(*variable, /*allowsBlocks=*/false) : std::nullopt;
    // Rows of a power of two in length would all fall into the same few sets of the cache.
    const uint64_t slots = scratch.slotCount() + (element && scratch.slotCount() % 128 == 0 ? 16 : 0);
    if (element) spreadOffsets(variable, slots, Align(*element));

    IRBuilder<> builder(variable);
    Value* offset = builder.CreateNSWMul(scratch.emitSlot(builder), builder.getInt64(element.value_or(bytes)));
    variable->replaceAllUsesWith(builder.CreatePtrAdd(scratch.addressAt(scratch.allocate(bytes * slots)), offset));
    variable->eraseFromParent();
  }
}

}  // namespace clscope::compiler
