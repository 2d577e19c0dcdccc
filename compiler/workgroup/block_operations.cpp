#include "compiler/workgroup/block_operations.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/workgroup/aliasing.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

constexpr uint64_t kMostUnrolled = 32;

SmallVector<MemIntrinsic*> blocksOfKnownLength(Function& function) {
  SmallVector<MemIntrinsic*> blocks;
  for (Instruction& instruction : instructions(function)) {
    auto* block = dyn_cast<MemIntrinsic>(&instruction);
    if (block != nullptr && isa<ConstantInt>(block->getLength())) blocks.push_back(block);
  }
  return blocks;
}

uint64_t lengthOf(const MemIntrinsic& block) { return cast<ConstantInt>(block.getLength())->getZExtValue(); }

SmallVector<const AllocaInst*, 2> variablesOf(const MemIntrinsic& block) {
  SmallVector<const AllocaInst*, 2> variables;
  for (const Value* operand : block.args()) {
    if (const auto* variable = dyn_cast<AllocaInst>(getUnderlyingObject(operand))) variables.push_back(variable);
  }
  return variables;
}

uint64_t largestPiece(const MemIntrinsic& block) {
  Align alignment = block.getDestAlign().valueOrOne();
  if (const auto* copy = dyn_cast<MemTransferInst>(&block))
    alignment = std::min(alignment, copy->getSourceAlign().valueOrOne());
  return commonAlignment(alignment, lengthOf(block)).value();
}

/// Pieces of the size of a private array's elements let its copies be interleaved.
uint64_t likelyPiece(const MemIntrinsic& block) {
  uint64_t bytes = 4;
  for (const AllocaInst* variable : variablesOf(block)) {
    Type* type = variable->getAllocatedType();
    while (type->getNumContainedTypes() != 0) type = type->getContainedType(0);
    bytes = std::clamp<uint64_t>(block.getDataLayout().getTypeAllocSize(type), 1, 8);
  }
  return std::min(bytes, largestPiece(block));
}

void expand(MemIntrinsic& block, uint64_t bytes) {
  IRBuilder<> builder(&block);
  Type* piece = builder.getIntNTy(bytes * 8);
  const auto pieceAt = [&](Value* index) -> Value* {
    if (const auto* fill = dyn_cast<MemSetInst>(&block)) {
      return builder.CreateMul(builder.CreateZExt(fill->getValue(), piece),
                               builder.getInt(APInt::getSplat(bytes * 8, APInt(8, 1))));
    }
    return builder.CreateLoad(piece, builder.CreateGEP(piece, cast<MemTransferInst>(block).getRawSource(), index));
  };
  const auto store = [&](Value* value, Value* index) {
    builder.CreateStore(value, builder.CreateGEP(piece, block.getRawDest(), index));
  };

  const uint64_t count = lengthOf(block) / bytes;
  if (count <= kMostUnrolled) {
    // All loads come first, which makes them one group, and allows overlap.
    const auto values = map_to_vector(seq(count), [&](uint64_t index) { return pieceAt(builder.getInt64(index)); });
    for (const auto [index, value] : enumerate(values)) store(value, builder.getInt64(index));
  } else {
    const auto [body, index] = SplitBlockAndInsertSimpleForLoop(builder.getInt64(count), block.getIterator());
    builder.SetInsertPoint(body);
    store(pieceAt(index), index);
  }
  block.eraseFromParent();
}

/// Whether all uses of the variable but its copy come after that, and only read it.
bool isOnlyReadAfter(const AllocaInst& variable, const MemTransferInst& copy, const DominatorTree& dominators) {
  SmallVector<const Use*> uses(make_pointer_range(variable.uses()));
  while (!uses.empty()) {
    const Use& use = *uses.pop_back_val();
    if (&use == &copy.getRawDestUse()) continue;
    if (!dominators.dominates(&copy, use)) return false;
    const auto* onward = dyn_cast<MemTransferInst>(use.getUser());
    if (isa<GetElementPtrInst, AddrSpaceCastInst>(use.getUser())) {
      append_range(uses, make_pointer_range(use.getUser()->uses()));
    } else if (!isa<LoadInst>(use.getUser()) && (onward == nullptr || &use != &onward->getRawSourceUse())) {
      return false;
    }
  }
  return true;
}

/// A wide struct that nobody takes apart moves faster in each lane than as a gather and a scatter for each word.
bool isBestMovedWhole(const MemIntrinsic& block) {
  constexpr uint64_t kWideBytes = 32;
  return lengthOf(block) > kWideBytes && all_of(variablesOf(block), [](const AllocaInst* variable) {
           return all_of(variable->users(), IsaPred<MemIntrinsic>);
         });
}

}  // namespace

std::optional<uint64_t> onlyAccessSize(const AllocaInst& variable, bool allowsBlocks) {
  std::optional<uint64_t> size;
  SmallVector<const Value*> pointers{&variable};
  while (!pointers.empty()) {
    const Value* pointer = pointers.pop_back_val();
    for (const User* user : pointer->users()) {
      if (allowsBlocks && isa<MemIntrinsic>(user)) continue;
      if (isa<GetElementPtrInst, AddrSpaceCastInst>(user)) {
        pointers.push_back(user);
        continue;
      }
      if (getLoadStorePointerOperand(user) != pointer || (isa<StoreInst>(user) && user->getOperand(0) == pointer))
        return {};
      const uint64_t accessed = variable.getDataLayout().getTypeStoreSize(getLoadStoreType(user));
      if (accessed != size.value_or(accessed) || getLoadStoreAlignment(user).value() < accessed) return {};
      size = accessed;
    }
  }
  return size;
}

void readCopiesInPlace(Function& function) {
  SmallVector<MemIntrinsic*> copies = blocksOfKnownLength(function);
  erase_if(copies, [](const MemIntrinsic* block) { return !block->hasMetadata(kUnchangingSource); });
  if (copies.empty()) return;
  const DominatorTree dominators(function);
  while (!copies.empty()) {
    auto* copy = cast<MemTransferInst>(copies.pop_back_val());
    auto* variable = dyn_cast<AllocaInst>(copy->getRawDest());
    if (variable == nullptr ||
        variable->getAllocationSize(function.getDataLayout()) != TypeSize::getFixed(lengthOf(*copy)) ||
        !isOnlyReadAfter(*variable, *copy, dominators)) {
      continue;
    }
    for (User* user : variable->users()) {
      auto* onward = dyn_cast<MemTransferInst>(user);
      if (onward != nullptr && onward != copy && isa<ConstantInt>(onward->getLength())) copies.push_back(onward);
    }
    variable->replaceAllUsesWith(IRBuilder<>(copy).CreateAddrSpaceCast(copy->getRawSource(), variable->getType()));
    copy->eraseFromParent();
    variable->eraseFromParent();
  }
}

void expandShortBlocks(Function& function) {
  for (MemIntrinsic* block : blocksOfKnownLength(function)) {
    if (isBestMovedWhole(*block)) continue;
    if (const uint64_t bytes = likelyPiece(*block); lengthOf(*block) / bytes <= kMostUnrolled) expand(*block, bytes);
  }
}

void expandLongBlocks(Function& function) {
  DenseMap<const AllocaInst*, std::optional<uint64_t>> sizes;
  for (MemIntrinsic* block : blocksOfKnownLength(function)) {
    if (isa<MemMoveInst>(block)) continue;
    for (const AllocaInst* variable : variablesOf(*block)) {
      const auto [size, isNew] = sizes.try_emplace(variable);
      if (isNew) size->second = onlyAccessSize(*variable, /*allowsBlocks=*/true);
      const uint64_t bytes = size->second.value_or(0);
      if (!has_single_bit(bytes) || bytes > std::min<uint64_t>(largestPiece(*block), 8)) continue;
      expand(*block, bytes);
      break;
    }
  }
}

}  // namespace clscope::compiler
