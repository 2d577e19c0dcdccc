#include "compiler/workgroup/unrolling.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

#include "compiler/prepare/barriers.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

/// How many instructions a loop may grow to.
uint64_t budgetFor(const Loop& loop, bool eagerly) {
  constexpr uint64_t kPlain = 100;
  // Each step of a tree or network then has its distance as a constant.
  constexpr uint64_t kWithBarrier = 300;
  constexpr uint64_t kEagerWithBarrier = 1000;
  // The array can then live in registers.
  constexpr uint64_t kWithPrivateArray = 2000;
  uint64_t budget = loop.isInnermost() ? kPlain : 0;
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& instruction : *block) {
      if (barrierKind(instruction) && (eagerly || loop.isInnermost())) {
        budget = std::max(budget, eagerly ? kEagerWithBarrier : kWithBarrier);
      }
      const Value* pointer = getLoadStorePointerOperand(&instruction);
      if (pointer != nullptr && !loop.isLoopInvariant(pointer) && isa<AllocaInst>(getUnderlyingObject(pointer))) {
        budget = kWithPrivateArray;
      }
    }
  }
  return budget;
}

uint64_t tripCount(const Loop& loop, ScalarEvolution& evolution) {
  const BasicBlock* latch = loop.getLoopLatch();
  return latch != nullptr && loop.isLoopExiting(latch) ? evolution.getSmallConstantTripCount(&loop, latch) : 0;
}

/// The instructions that unrolling the whole nest would give. An inner loop whose count is not yet constant is taken
/// for a triangle's, with half as many trips as the loop around it.
uint64_t unrolledSize(const Loop& loop, uint64_t trips, ScalarEvolution& evolution) {
  uint64_t size = 0;
  for (const BasicBlock* block : loop.blocks()) {
    if (none_of(loop, [&](const Loop* inner) { return inner->contains(block); })) size += block->size();
  }
  for (const Loop* inner : loop) {
    const uint64_t innerTrips = tripCount(*inner, evolution);
    size = SaturatingAdd(size, unrolledSize(*inner, innerTrips != 0 ? innerTrips : (trips + 1) / 2, evolution));
  }
  return SaturatingMultiply(size, trips);
}

void setUnrolling(const Loop& loop, bool inFull) {
  LLVMContext& context = loop.getHeader()->getContext();
  MDNode* request =
      MDNode::get(context, MDString::get(context, inFull ? "llvm.loop.unroll.full" : "llvm.loop.unroll.disable"));
  loop.setLoopID(makePostTransformationMetadata(context, nullptr, {}, {request}));
}

}  // namespace

bool requestUnrolling(Function& function, bool eagerly) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  if (loops.empty()) return false;
  const TargetLibraryInfoImpl noLibrary(function.getParent()->getTargetTriple());
  TargetLibraryInfo library(noLibrary);
  AssumptionCache assumptions(function);
  ScalarEvolution evolution(function, library, assumptions, dominators, loops);

  bool requested = false;
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    const uint64_t trips = tripCount(*loop, evolution);
    const bool gains = trips != 0 && unrolledSize(*loop, trips, evolution) <= budgetFor(*loop, eagerly);
    setUnrolling(*loop, gains);
    requested |= gains;
  }
  return requested;
}

}  // namespace clscope::compiler
