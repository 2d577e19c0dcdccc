#include "compiler/instrument/control_checks.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/builtins/builtins.h"
#include "compiler/calls.h"
#include "compiler/instrument/exposure.h"
#include "compiler/instrument/memory_operations.h"
#include "compiler/prepare/abi_values.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

void reportBarriers(Emitter& emitter, const char* barrier, const char* hook) {
  for (CallInst* call : callsTo(emitter.entry(), barrier)) {
    Value* fences = call->getArgOperand(1);
    if (isZero(fences)) continue;
    Builder builder(call->getNextNode());
    builder.SetCurrentDebugLocation(call->getDebugLoc());
    Builder active(addConditionalBlock(builder, emitter.isOn(builder, emitter.plan().syncSwitch)));
    Value* rank = emitter.linearLocalId(active);
    if (StringRef(barrier) == abi::kSubGroupBarrier) {
      Constant* size = launchField(emitter.module(), offsetof(abi::LaunchHeader, subGroupSize));
      rank = active.CreateAnd(rank, active.CreateSub(active.CreateLoad(rank->getType(), size), active.getInt32(1)));
    }
    Builder first(addUnlikelyBlock(active, active.CreateIsNull(rank)));
    emitter.callHook(first, hook, 0, fences);
  }
}

void reportFences(Emitter& emitter) {
  CheckPlan& plan = emitter.plan();
  if (none_of(plan.sites, [](const Site& site) { return site.scope != Scope::None && site.writes(); })) return;
  SmallVector<FenceInst*> fences;
  for (Instruction& instruction : instructions(emitter.entry())) {
    if (auto* fence = dyn_cast<FenceInst>(&instruction)) fences.push_back(fence);
  }
  for (FenceInst* fence : fences) {
    const SiteId id = emitter.addSite(SiteKind::Fence, fence->getDebugLoc());
    const MDNode* flags = fence->getMetadata(kFenceFlags);
    plan.sites[id].fences = flags == nullptr ? kLocalFence | kGlobalFence
                                             : mdconst::extract<ConstantInt>(flags->getOperand(0))->getZExtValue();
    plan.sites[id].scope = scopeOf(*fence);
    plan.sites[id].acquires = isAcquireOrStronger(fence->getOrdering());
    plan.sites[id].releases = isReleaseOrStronger(fence->getOrdering());
    Builder builder(fence);
    Builder active(addConditionalBlock(builder, emitter.isOn(builder, plan.syncSwitch)));
    emitter.callHook(active, hook::kFence, id);
  }
  plan.synchronises = any_of(plan.sites, [](const Site& site) { return site.releases; });
}

}  // namespace

LoopSites findLoops(Emitter& emitter) {
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> backEdges;
  FindFunctionBackedges(emitter.entry(), backEdges);
  DenseMap<const BasicBlock*, const Instruction*> repeats;
  for (const auto& [latch, header] : backEdges) repeats[header] = latch->getTerminator();

  LoopSites loops;
  for (BasicBlock& block : emitter.entry()) {
    const Instruction* repeat = repeats.lookup(&block);
    if (repeat == nullptr || repeat->hasMetadata(kSafe)) continue;
    const DebugLoc& own = block.getTerminator()->getDebugLoc();
    loops[&block] = emitter.addSite(SiteKind::Loop, repeat->getDebugLoc() ? repeat->getDebugLoc() : own);
  }
  return loops;
}

void watchForInterrupts(Emitter& emitter, const LoopSites& loops) {
  Module& module = emitter.module();
  for (const auto& [header, site] : loops) {
    Builder builder(&*header->getFirstInsertionPt());
    Builder watch(addConditionalBlock(builder, emitter.isOn(builder, emitter.plan().sites[site].checkSwitch)));
    Value* address =
        watch.CreateLoad(watch.getPtrTy(), launchField(module, offsetof(abi::LaunchHeader, interruptFlag)));
    LoadInst* flag = watch.CreateLoad(watch.getInt32Ty(), address, /*isVolatile=*/true);
    markAsBookkeeping(*flag);

    Instruction* end = addUnlikelyBlock(watch, watch.CreateIsNotNull(flag));
    Builder stop(end);
    emitter.callHook(stop, hook::kInterrupted, site);
    emitCall(stop, abi::kAbandon, stop.getVoidTy())->setDoesNotReturn();
    stop.CreateUnreachable();
    end->eraseFromParent();
  }
}

void reportSynchronisation(Emitter& emitter) {
  reportBarriers(emitter, abi::kBarrier, hook::kBarrier);
  reportBarriers(emitter, abi::kSubGroupBarrier, hook::kSubGroupBarrier);
  reportFences(emitter);
  for (CallInst* wait : callsTo(emitter.entry(), kEventWaitMarker)) {
    Builder outer(wait);
    Builder builder(addConditionalBlock(outer, emitter.isOn(outer, emitter.plan().syncSwitch)));
    emitter.callHook(builder, hook::kAsyncWait, 0,
                     builder.CreatePtrToInt(wait->getArgOperand(0), builder.getInt64Ty()));
    wait->eraseFromParent();
  }
}

}  // namespace clscope::compiler
