#include "compiler/workgroup/live_values.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/prepare/abi_values.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

constexpr unsigned kMostRecomputed = 32;
constexpr unsigned kMustKeep = kMostRecomputed + 1;

/// Addresses and indices keep their stride only if they are computed again from the ids.
bool isIndexArithmetic(const Instruction& value) {
  const auto isIndex = [](const Value* operand) { return operand->getType()->isIntOrPtrTy(); };
  return isIndex(&value) && all_of(value.operand_values(), isIndex) &&
         isa<BinaryOperator, CastInst, ICmpInst, SelectInst, GetElementPtrInst, MinMaxIntrinsic, FreezeInst>(value);
}

/// A field of the launch block or the group block.
bool isConstantField(const Instruction& value) {
  return isa<LoadInst>(value) && isa<Constant>(value.getOperand(0)) &&
         value.hasMetadata(LLVMContext::MD_invariant_load);
}

}  // namespace

LiveValues::LiveValues(Function& function, ArrayRef<BasicBlock*> resumes, const ShapeAnalysis* shapes)
    : resumes_(resumes), shapes_(shapes), liveAt_(resumes.size()) {
  if (resumes.empty()) return;
  for (const auto [barrier, block] : enumerate(resumes)) barrierBefore_[block] = barrier;
  for (Instruction& value : instructions(function)) {
    SmallVector<const BasicBlock*> users;
    for (const Use& use : value.uses()) {
      const auto* phi = dyn_cast<PHINode>(use.getUser());
      users.push_back(phi != nullptr ? phi->getIncomingBlock(use) : cast<Instruction>(use.getUser())->getParent());
    }
    markLiveBefore(&value, std::move(users));
  }
  for (const auto& [value, barriers] : to_vector(live_)) markSourcesLive(value, barriers);
  assignPlaces();
}

std::optional<unsigned> LiveValues::placeOf(const Instruction* value) const {
  const auto found = placeOf_.find(value);
  return found == placeOf_.end() ? std::nullopt : std::optional(found->second);
}

void LiveValues::markLiveBefore(Instruction* value, SmallVector<const BasicBlock*> blocks) {
  SmallPtrSet<const BasicBlock*, 16> seen{value->getParent()};
  while (!blocks.empty()) {
    const BasicBlock* block = blocks.pop_back_val();
    if (!seen.insert(block).second) continue;
    if (const auto found = barrierBefore_.find(block); found != barrierBefore_.end()) {
      live_.try_emplace(value, resumes_.size()).first->second.set(found->second);
    }
    append_range(blocks, predecessors(block));
  }
}

void LiveValues::markSourcesLive(Instruction* value, const BitVector& barriers) {
  SmallVector<const BasicBlock*> blocks;
  for (const unsigned barrier : barriers.set_bits()) blocks.push_back(resumes_[barrier]);
  SmallVector<Instruction*> pending{value};
  SmallPtrSet<Instruction*, 16> seen;
  while (!pending.empty()) {
    Instruction* next = pending.pop_back_val();
    if (!seen.insert(next).second) continue;
    if (costToRecompute(next) == kMustKeep) {
      if (next != value) markLiveBefore(next, blocks);
      continue;
    }
    for (Value* operand : next->operand_values()) {
      if (auto* source = dyn_cast<Instruction>(operand)) pending.push_back(source);
    }
  }
}

unsigned LiveValues::costToRecompute(Instruction* value) {
  if (const auto found = costs_.find(value); found != costs_.end()) return found->second;
  unsigned cost = kMustKeep;
  if (localIdDimension(*value) || isConstantField(*value)) {
    cost = 0;
  } else if (isIndexArithmetic(*value)) {
    // What the whole group shares is computed once for all vectors.
    cost = isShared(value) ? 0 : 1;
    for (Value* operand : value->operand_values()) {
      auto* source = dyn_cast<Instruction>(operand);
      const unsigned sourceCost = source == nullptr ? 0 : costToRecompute(source);
      const bool isKeptOnce = sourceCost == kMustKeep && isShared(source) && !isShared(value);
      cost = std::min(kMustKeep, cost + (isKeptOnce ? 0 : sourceCost));
    }
  }
  return costs_[value] = cost;
}

/// A phi shares the place of a value that flows into it where it can, so that passing it on needs no copy.
void LiveValues::assignPlaces() {
  std::vector<BitVector> occupied;
  for (const auto& [value, barriers] : live_) {
    for (const unsigned barrier : barriers.set_bits()) liveAt_[barrier].push_back(value);
    if (costToRecompute(value) != kMustKeep) continue;

    SmallVector<const Value*> relatives;
    if (isa<PHINode>(value)) append_range(relatives, value->operand_values());
    copy_if(value->users(), std::back_inserter(relatives), IsaPred<PHINode>);
    unsigned place = places_.size();
    for (const Value* relative : relatives) {
      const std::optional<unsigned> theirs = placeOf(dyn_cast<Instruction>(relative));
      if (theirs && places_[*theirs].isShared == isShared(value) && !occupied[*theirs].anyCommon(barriers))
        place = *theirs;
    }
    if (place == places_.size()) {
      places_.push_back({value->getType(), isShared(value)});
      occupied.emplace_back(resumes_.size());
    }
    occupied[place] |= barriers;
    placeOf_[value] = place;
  }
}

}  // namespace clscope::compiler
