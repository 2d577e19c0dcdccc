#include "compiler/prepare/barriers.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "compiler/prepare/inlining.h"

namespace clscope::compiler {

using namespace llvm;

std::optional<BarrierSite::Kind> barrierKind(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (call == nullptr) return std::nullopt;
  const StringRef callee = call->getCalledOperand()->getName();
  if (callee == abi::kBarrier) return BarrierSite::Kind::WorkGroup;
  if (callee == abi::kSubGroupBarrier) return BarrierSite::Kind::SubGroup;
  if (callee == abi::kSubGroupMeet) return BarrierSite::Kind::SubGroupMeet;
  return std::nullopt;
}

void numberBarriers(PreparedKernel& kernel, Function& entry) {
  const auto waiting = functionsReaching(*kernel.module, {abi::kBarrier, abi::kSubGroupBarrier, abi::kSubGroupMeet});
  inlineCalls(entry, [&](const Function& callee) { return waiting.contains(&callee); });

  for (Instruction& instruction : instructions(entry)) {
    const std::optional<BarrierSite::Kind> kind = barrierKind(instruction);
    if (!kind) continue;
    instruction.setOperand(0, ConstantInt::get(Type::getInt32Ty(entry.getContext()), kernel.barriers.size()));
    BarrierSite& site = kernel.barriers.emplace_back(BarrierSite{.kind = *kind});
    for (const DILocation* at = instruction.getDebugLoc(); at != nullptr; at = at->getInlinedAt()) {
      site.callPath.push_back({at->getFilename().str(), at->getLine(), at->getColumn()});
    }
    // Optimisation must neither merge two barriers nor split one between the branches that lead to it.
    auto& call = cast<CallInst>(instruction);
    call.getCalledFunction()->setConvergent();
    call.setCannotMerge();
  }
}

}  // namespace clscope::compiler
