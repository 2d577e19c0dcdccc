#include "compiler/instrument/updates.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>

#include "compiler/calls.h"
#include "compiler/instrument/exposure.h"
#include "compiler/prepare/barriers.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

// Past these a pair goes unnoticed, which only costs time at launch.
constexpr unsigned kMostStepsBetween = 400;
constexpr unsigned kMostComparedValues = 64;

bool mayOrderAccesses(const Instruction& instruction) {
  return instruction.isAtomic() || barrierKind(instruction) || calls(instruction, kEventWaitMarker);
}

class UpdateFinder {
 public:
  UpdateFinder(CheckPlan& plan, ArrayRef<MemoryOperation> operations)
      : plan_(plan), dominators_(*operations.front().instruction->getFunction()) {
    for (const MemoryOperation& operation : operations) operations_[operation.instruction] = &operation;
  }

  void pair(const Instruction& reader, const Access& read) {
    if (!isPlain(read)) return;
    const Operations writes = certainWritesAfter(reader, read);
    plan_.sites[read.site].isHalfOfUpdate = !writes.empty();
    for (const MemoryOperation* write : writes) plan_.sites[write->target.value().site].isHalfOfUpdate = true;
  }

 private:
  using Operations = SmallVector<const MemoryOperation*, 2>;

  bool isPlain(const Access& access) const {
    const Site& site = plan_.sites[access.site];
    if (site.objects.size() != 1 || site.scope != Scope::None || site.isAsync() || site.size == 0) return false;
    const MemoryObject& object = plan_.objects[site.objects.front()];
    return object.isWritten && (object.kind == ObjectKind::Buffer || object.isLocal());
  }

  /// The writes to the same bytes, if every path from the read comes to one and no other path does.
  Operations certainWritesAfter(const Instruction& reader, const Access& read) const {
    Operations found;
    SmallPtrSet<const BasicBlock*, 8> seen;
    SmallVector<const Instruction*> pending{reader.getNextNode()};
    for (unsigned steps = 0; !pending.empty(); ++steps) {
      const Instruction* at = pending.pop_back_val();
      if (steps == kMostStepsBetween || at == &reader || mayOrderAccesses(*at)) return {};
      const MemoryOperation* operation = operations_.lookup(at);
      if (operation != nullptr && operation->target && isSamePlace(read, *operation->target)) {
        if (!dominators_.dominates(&reader, at)) return {};
        found.push_back(operation);
      } else if (!at->isTerminator()) {
        pending.push_back(at->getNextNode());
      } else if (succ_empty(at)) {
        return {};
      } else {
        for (const BasicBlock* next : successors(at)) {
          if (seen.insert(next).second) pending.push_back(&next->front());
        }
      }
    }
    return found;
  }

  bool isSamePlace(const Access& read, const Access& write) const {
    unsigned budget = kMostComparedValues;
    return isPlain(write) && read.place.candidates == write.place.candidates && read.size == write.size &&
           areEqual(read.place.offset, write.place.offset, budget);
  }

  /// The code is not optimised yet, so an expression that is written twice is computed twice.
  bool areEqual(const Value* left, const Value* right, unsigned& budget) const {
    if (left == right) return true;
    const auto* one = dyn_cast<Instruction>(left);
    const auto* other = dyn_cast<Instruction>(right);
    if (one == nullptr || other == nullptr || budget == 0 || !one->isSameOperationAs(other) || !isRepeatable(*one)) {
      return false;
    }
    --budget;
    return all_of_zip(one->operand_values(), other->operand_values(),
                      [&](const Value* a, const Value* b) { return areEqual(a, b, budget); });
  }

  bool isRepeatable(const Instruction& instruction) const {
    if (const auto* call = dyn_cast<CallInst>(&instruction)) return call->doesNotAccessMemory();
    const auto* load = dyn_cast<LoadInst>(&instruction);
    if (load == nullptr) return !isa<PHINode, AllocaInst, FreezeInst>(instruction) && !instruction.isAtomic();
    if (load->getPointerAddressSpace() == static_cast<unsigned>(AddressSpace::Constant)) return true;
    const MemoryOperation* operation = operations_.lookup(load);
    return operation != nullptr &&
           none_of(operation->loaded().place.candidates, [&](ObjectId id) { return plan_.objects[id].isWritten; });
  }

  CheckPlan& plan_;
  const DominatorTree dominators_;
  DenseMap<const Instruction*, const MemoryOperation*> operations_;
};

}  // namespace

void findUpdates(CheckPlan& plan, ArrayRef<MemoryOperation> operations) {
  if (operations.empty()) return;
  UpdateFinder finder(plan, operations);
  for (const MemoryOperation& operation : operations) {
    if (operation.source) finder.pair(*operation.instruction, *operation.source);
  }
}

}  // namespace clscope::compiler
