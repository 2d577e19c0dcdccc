#include "compiler/instrument/traps.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/calls.h"
#include "compiler/instrument/emitter.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

void reportTrap(Emitter& emitter, CallInst& trap) {
  Builder builder(&trap);
  const DILocation* place = trap.getDebugLoc().get();
  Value* file = builder.CreateGlobalString(place != nullptr ? place->getFilename() : "", "file",
                                           static_cast<unsigned>(AddressSpace::Constant));
  emitter.callHook(builder, kTrapHook, 0,
                   {file, builder.getInt32(place != nullptr ? place->getLine() : 0),
                    builder.getInt32(place != nullptr ? place->getColumn() : 0)});
  builder.CreateCall(emitter.module().getOrInsertFunction(abi::kAbandon, builder.getVoidTy()))->setDoesNotReturn();
  changeToUnreachable(&trap);
}

}  // namespace

void trapWhereUnreachable(Function& entry) {
  for (BasicBlock& block : entry) {
    if (isa<UnreachableInst>(block.getTerminator()))
      Builder(block.getTerminator()).CreateIntrinsic(Intrinsic::trap, {});
  }
}

void reportTraps(PreparedKernel& kernel) {
  CheckPlan noChecks;
  Emitter emitter(kernel, noChecks);
  const SmallVector<CallInst*> traps = callsTo(emitter.entry(), "llvm.trap");
  // Last first, as each takes the rest of its block with it.
  for (CallInst* trap : reverse(traps)) reportTrap(emitter, *trap);
  if (!traps.empty()) EliminateUnreachableBlocks(emitter.entry());
}

}  // namespace clscope::compiler
