#include "compiler/instrument/race_inputs.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace clscope::compiler {
namespace {

using namespace llvm;

void addDecidingValues(const CheckPlan& plan, const MemoryOperation& operation, SmallVectorImpl<const Value*>& values) {
  for (const Access* access : operation.accesses()) append_range(values, access->addressInputs);
  if (!operation.target) return;
  const Site& site = plan.sites[operation.target->site];
  // These hold a length, or what a compare-and-swap expects.
  if (site.isConditional || site.isAsync() || isa<MemIntrinsic>(operation.instruction)) {
    append_range(values, operation.instruction->operand_values());
  }
  const bool isShared = any_of(site.objects, [&](ObjectId id) { return plan.objects[id].isShared(); });
  const bool mayMeetEqualWrite = isShared && site.scope == Scope::None && !site.isHalfOfUpdate;
  if (site.isConditional || mayMeetEqualWrite) values.push_back(operation.instruction);
}

}  // namespace

void findRaceInputs(Emitter& emitter, const ValueFlow& flow, ArrayRef<MemoryOperation> operations) {
  CheckPlan& plan = emitter.plan();
  SmallVector<const Value*> deciding;
  SmallPtrSet<const Instruction*, 16> followed;
  for (const MemoryOperation& operation : operations) {
    followed.insert(operation.instruction);
    addDecidingValues(plan, operation, deciding);
  }
  for (const Instruction& instruction : instructions(emitter.entry())) {
    if (const Value* condition = conditionOf(instruction)) deciding.push_back(condition);
    // What a built-in does with memory of its own, as a collective does with its operands, is not followed.
    if (instruction.mayReadOrWriteMemory() && !followed.contains(&instruction)) {
      append_range(deciding, instruction.operand_values());
    }
  }
  for (const ObjectId id : flow.inputsOf(deciding)) plan.objects[id].decidesRaces = true;
  plan.atomicsSteer = any_of(plan.sites, [&](const Site& site) {
    return site.scope != Scope::None && site.writes() &&
           any_of(site.objects, [&](ObjectId id) { return plan.objects[id].decidesRaces; });
  });
}

}  // namespace clscope::compiler
