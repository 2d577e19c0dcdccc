#include "compiler/prepare/barriers.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/calls.h"
#include "compiler/prepare/inlining.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

void addSite(PreparedKernel& kernel, CallInst& call, BarrierSite::Kind kind) {
  call.setArgOperand(0, ConstantInt::get(Type::getInt32Ty(call.getContext()), kernel.barriers.size()));
  BarrierSite& site = kernel.barriers.emplace_back(BarrierSite{.kind = kind});
  for (const DILocation* at = call.getDebugLoc(); at != nullptr; at = at->getInlinedAt()) {
    site.callPath.push_back({at->getFilename().str(), at->getLine(), at->getColumn()});
  }
  // Optimisation must neither merge two barriers nor split one between the branches that lead to it.
  call.getCalledFunction()->setConvergent();
  call.setCannotMerge();
}

/// Whether it is one of the user's atomics with which a flag is polled or a lock taken.
bool mayWaitForAnother(const Instruction& instruction) {
  if (!instruction.isAtomic() || instruction.hasMetadata(LLVMContext::MD_nosanitize)) return false;
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction)) return update->getOperation() == AtomicRMWInst::Xchg;
  const auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction);
  return swap != nullptr ? isa<Constant>(swap->getCompareOperand()) : isa<LoadInst>(instruction);
}

}  // namespace

std::optional<BarrierSite::Kind> barrierKind(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (call == nullptr) return std::nullopt;
  const StringRef callee = call->getCalledOperand()->getName();
  if (callee == abi::kBarrier) return BarrierSite::Kind::WorkGroup;
  if (callee == abi::kSubGroupBarrier) return BarrierSite::Kind::SubGroup;
  if (callee == abi::kSubGroupMeet) return BarrierSite::Kind::SubGroupMeet;
  if (callee == abi::kYield) return BarrierSite::Kind::Yield;
  return std::nullopt;
}

SmallVector<CallInst*> barriersIn(Function& entry) {
  SmallVector<CallInst*> barriers;
  for (Instruction& instruction : instructions(entry)) {
    if (barrierKind(instruction)) barriers.push_back(cast<CallInst>(&instruction));
  }
  return barriers;
}

void numberBarriers(PreparedKernel& kernel, Function& entry) {
  const auto waiting = functionsReaching(*kernel.module, {abi::kBarrier, abi::kSubGroupBarrier, abi::kSubGroupMeet});
  inlineCalls(entry, [&](const Function& callee) { return waiting.contains(&callee); });

  for (CallInst* barrier : barriersIn(entry)) addSite(kernel, *barrier, *barrierKind(*barrier));
}

void yieldInWaitingLoops(PreparedKernel& kernel, Function& entry) {
  const LoopInfo loops{DominatorTree(entry)};
  SmallPtrSet<const Loop*, 4> done;
  for (const Instruction& instruction : instructions(entry)) {
    const Loop* loop = mayWaitForAnother(instruction) ? loops.getLoopFor(instruction.getParent()) : nullptr;
    if (loop == nullptr || !done.insert(loop).second) continue;
    IRBuilder<> builder(loop->getHeader(), loop->getHeader()->getFirstInsertionPt());
    builder.SetCurrentDebugLocation(instruction.getDebugLoc());
    addSite(kernel, *emitCall(builder, abi::kYield, builder.getVoidTy(), builder.getInt32(0)),
            BarrierSite::Kind::Yield);
  }
}

}  // namespace clscope::compiler
