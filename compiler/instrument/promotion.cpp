#include "compiler/instrument/promotion.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "compiler/calls.h"
#include "compiler/passes.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

/// Whether the variable is certain to be accessed outside its bounds or off its alignment. SROA would delete that.
bool hasBadAccess(const AllocaInst& variable) {
  const DataLayout& layout = variable.getDataLayout();
  const uint64_t size = variable.getAllocationSize(layout).value_or(TypeSize::getZero());
  SmallVector<std::pair<const Value*, uint64_t>> pointers{{&variable, 0}};
  while (!pointers.empty()) {
    const auto [pointer, offset] = pointers.pop_back_val();
    for (const User* user : pointer->users()) {
      uint64_t bytes = 0;
      APInt step(64, 0);
      if (const auto* element = dyn_cast<GEPOperator>(user)) {
        if (element->accumulateConstantOffset(layout, step)) pointers.emplace_back(user, offset + step.getZExtValue());
      } else if (isa<AddrSpaceCastInst>(user)) {
        pointers.emplace_back(user, offset);
      } else if (isa<PHINode, SelectInst>(user)) {
        return true;
      } else if (getLoadStorePointerOperand(user) == pointer) {
        if (!isAligned(getLoadStoreAlignment(user), offset)) return true;
        bytes = layout.getTypeStoreSize(getLoadStoreType(user));
      } else if (const auto* transfer = dyn_cast<MemIntrinsic>(user)) {
        bytes = transfer->getLengthInBytes().value_or(APInt::getAllOnes(64)).getLimitedValue();
      }
      if (bytes != 0 && (offset > size || bytes > size - offset)) return true;
    }
  }
  return false;
}

/// Erases the initial values that no path reads.
void eraseUnusedInitialValues(Function& entry) {
  for (Instruction& instruction : make_early_inc_range(instructions(entry))) {
    const auto* load = dyn_cast<LoadInst>(&instruction);
    if (load == nullptr || !load->use_empty()) continue;
    const auto* source = dyn_cast<GlobalVariable>(load->getPointerOperand()->stripInBoundsConstantOffsets());
    if (source != nullptr && source->isDeclaration() && !source->hasName()) instruction.eraseFromParent();
  }
  for (const GlobalVariable& variable : entry.getParent()->globals()) variable.removeDeadConstantUsers();
}

}  // namespace

void promoteVariables(Function& entry) {
  for (Instruction& instruction : instructions(entry)) instruction.dropDbgRecords();
  runPasses(entry, "mem2reg");

  SmallVector<CallInst*> pins;
  for (Instruction& instruction : entry.getEntryBlock()) {
    if (auto* variable = dyn_cast<AllocaInst>(&instruction); variable != nullptr && hasBadAccess(*variable)) {
      IRBuilder<> builder(entry.getEntryBlock().getTerminator());
      pins.push_back(emitCall(builder, "__clscope_pin", builder.getVoidTy(), variable));
    }
  }
  runPasses(entry, "sroa<preserve-cfg>");
  for (CallInst* pin : pins) pin->eraseFromParent();
  eraseUnusedInitialValues(entry);
}

}  // namespace clscope::compiler
