#include "compiler/workgroup/optimise.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "compiler/builtins/plain_ir.h"
#include "compiler/passes.h"
#include "compiler/target.h"
#include "compiler/vectorise/wide_masks.h"
#include "compiler/workgroup/block_operations.h"
#include "compiler/workgroup/scalarise.h"
#include "compiler/workgroup/unrolling.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

/// A pointer that is aligned within its variable need not be so in memory, and aligned vector moves would fault on it.
void distrustAlignment(Function& function) {
  const Align harmless(8);
  for (Instruction& instruction : instructions(function)) {
    if (isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic()) {
      const Align known = getLoadStorePointerOperand(&instruction)->getPointerAlignment(function.getDataLayout());
      setLoadStoreAlignment(&instruction, std::min(getLoadStoreAlignment(&instruction), std::max(known, harmless)));
    } else if (auto* block = dyn_cast<MemIntrinsic>(&instruction)) {
      block->setDestAlignment(MaybeAlign());
      if (auto* copy = dyn_cast<MemTransferInst>(block)) copy->setSourceAlignment(MaybeAlign());
    }
  }
}

/// LLVM 22's x86 back end, when it forwards the store of a 64-bit vector to a load of one lane, may keep the other
/// lanes in the upper bits. It forwards nothing from a volatile store.
void keepShortVectorsInMemory(Function& function) {
  constexpr unsigned kRegisterBits = 128;
  for (Instruction& instruction : instructions(function)) {
    auto* store = dyn_cast<StoreInst>(&instruction);
    if (store == nullptr || !store->getAccessType()->isVectorTy()) continue;
    if (function.getDataLayout().getTypeSizeInBits(store->getAccessType()) < kRegisterBits) store->setVolatile(true);
  }
}

}  // namespace

void optimiseWorkItem(Function& entry, bool forVectors, bool unrollsEagerly, TargetMachine& machine) {
  constexpr unsigned kMostUnrollingRounds = 4;
  if (forVectors) scalarise(entry);
  runPasses(entry, "lower-expect,sroa<modify-cfg>,early-cse<memssa>,combine,simplifycfg", &machine);
  readCopiesInPlace(entry);
  runPasses(entry, "loop-mssa(loop-rotate,licm<allowspeculation>),simplifycfg", &machine);
  for (unsigned round = 0; round < kMostUnrollingRounds && requestUnrolling(entry, unrollsEagerly); ++round) {
    runPasses(entry, "loop(loop-unroll-full),sroa<modify-cfg>,early-cse<memssa>,simplifycfg", &machine);
  }
  runPasses(entry,
            "loop(narrow-indvars,loop-deletion),correlated-propagation,combine,"
            "early-cse<memssa>,dse,loop-mssa(licm<allowspeculation>),adce,simplifycfg",
            &machine);
  if (forVectors) {
    // Optimisation makes some short vectors of its own.
    scalarise(entry);
    expandLongBlocks(entry);
  }
  removeHints(entry);
}

void optimiseGroup(Function& function, unsigned lanes, TargetMachine& machine) {
  function.addFnAttr("target-cpu", target().cpu);
  function.addFnAttr("target-features", target().features);
  function.addFnAttr("probe-stack", "inline-asm");
  runPasses(function,
            "sroa<modify-cfg>,early-cse<memssa>,simplifycfg,combine,jump-threading,"
            "correlated-propagation,simplifycfg,loop-mssa(licm<allowspeculation>)",
            &machine);
  // Reasoning about a loop walks back through every loop before it, which hundreds of barriers make quadratic.
  constexpr size_t kMostLoops = 100;
  if (LoopInfo(DominatorTree(function)).getLoopsInPreorder().size() <= kMostLoops)
    runPasses(function, "loop(indvars,loop-deletion)", &machine);
  runPasses(function, "early-cse<memssa>,combine,adce,simplifycfg", &machine);
  if (lanes > 1 && !target().hasMaskRegisters) widenMasks(function);
  keepShortVectorsInMemory(function);
  runPasses(*function.getParent(), "globaldce");
  for (Function& remaining : *function.getParent()) distrustAlignment(remaining);
}

}  // namespace clscope::compiler
