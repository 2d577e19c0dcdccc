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
uint64_t budgetFor(const Loop& loop) {
  constexpr uint64_t kPlain = 100;
  /// Each step of a tree or network then has its distance as a constant.
  constexpr uint64_t kWithBarrier = 300;
  /// The array can then live in registers.
  constexpr uint64_t kWithPrivateArray = 2000;
  uint64_t budget = kPlain;
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& instruction : *block) {
      if (barrierKind(instruction)) budget = std::max(budget, kWithBarrier);
      const Value* pointer = getLoadStorePointerOperand(&instruction);
      if (pointer != nullptr && !loop.isLoopInvariant(pointer) && isa<AllocaInst>(getUnderlyingObject(pointer))) {
        budget = kWithPrivateArray;
      }
    }
  }
  return budget;
}

void setUnrolling(const Loop& loop, bool inFull) {
  LLVMContext& context = loop.getHeader()->getContext();
  MDNode* request =
      MDNode::get(context, MDString::get(context, inFull ? "llvm.loop.unroll.full" : "llvm.loop.unroll.disable"));
  loop.setLoopID(makePostTransformationMetadata(context, nullptr, {}, {request}));
}

}  // namespace

bool requestUnrolling(Function& function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  if (loops.empty()) return false;
  const TargetLibraryInfoImpl noLibrary(function.getParent()->getTargetTriple());
  TargetLibraryInfo library(noLibrary);
  AssumptionCache assumptions(function);
  ScalarEvolution evolution(function, library, assumptions, dominators, loops);

  bool requested = false;
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    uint64_t size = 0;
    for (const BasicBlock* block : loop->blocks()) size += block->size();
    const BasicBlock* latch = loop->getLoopLatch();
    const uint64_t trips =
        latch != nullptr && loop->isLoopExiting(latch) ? evolution.getSmallConstantTripCount(loop, latch) : 0;
    const bool gains = loop->isInnermost() && trips != 0 && trips * size <= budgetFor(*loop);
    setUnrolling(*loop, gains);
    requested |= gains;
  }
  return requested;
}

}  // namespace clscope::compiler
