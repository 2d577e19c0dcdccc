#include "compiler/instrument/value_checks.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/builtins/builtins.h"
#include "compiler/calls.h"
#include "compiler/instrument/exposure.h"
#include "compiler/instrument/shadow_values.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

/// A value that must be written where an instruction uses it.
struct Demand {
  SiteKind kind;
  Instruction* user;
  Value* value;
  const Access* access = nullptr;
};

bool isPrint(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  const Function* callee = call == nullptr ? nullptr : call->getCalledFunction();
  return callee != nullptr && isBuiltin(*callee) && builtinName(*callee) == "printf";
}

class ValueChecker {
 public:
  ValueChecker(Emitter& emitter, const ValueFlow& flow) : emitter_(emitter), flow_(flow) {}

  void run(MutableArrayRef<MemoryOperation> operations) {
    SmallVector<Value*> wanted;
    for (const MemoryOperation& operation : operations) {
      addDemands(operation);
      if (Value* stored = operation.storedValue()) wanted.push_back(stored);
    }
    SmallVector<Instruction*> divisions;
    for (Instruction& instruction : instructions(emitter_.entry())) {
      if (instruction.hasMetadata(kSafe)) continue;
      addDemands(instruction);
      if (!instruction.isIntDivRem()) continue;
      divisions.push_back(&instruction);
      wanted.push_back(instruction.getOperand(1));
    }
    for (const Demand& demand : demands_) wanted.push_back(demand.value);

    const ShadowValues shadows(emitter_, flow_, operations, wanted);
    for (MemoryOperation& operation : operations) setStoredShadow(operation, shadows);
    for (const Demand& demand : demands_) check(demand, shadows.of(demand.value));
    for (Instruction* division : divisions) checkDivision(*division, shadows.of(division->getOperand(1)));
  }

 private:
  void addDemands(const MemoryOperation& operation) {
    Instruction* user = operation.instruction;
    for (const Access* access : operation.accesses()) {
      for (Value* input : access->addressInputs) demands_.push_back({SiteKind::Address, user, input, access});
    }
    if (auto* block = dyn_cast<MemIntrinsic>(user)) demands_.push_back({SiteKind::Address, user, block->getLength()});
    Value* stored = operation.storedValue();
    if (!operation.target || stored == nullptr || operation.isCopy()) return;

    const bool isAtomic = isa<AtomicRMWInst, AtomicCmpXchgInst>(user);
    if (isAtomic) demands_.push_back({SiteKind::AtomicOperand, user, stored});
    if (isa<AtomicCmpXchgInst>(user)) demands_.push_back({SiteKind::AtomicOperand, user, user->getOperand(1)});
    // An update stores what it computes from the old value.
    if (!isAtomic || operation.keepsOldBits()) {
      demands_.push_back({SiteKind::GlobalStore, user, isAtomic ? user : stored, &*operation.target});
    }
  }

  void addDemands(Instruction& instruction) {
    if (Value* condition = conditionOf(instruction)) {
      demands_.push_back({SiteKind::Branch, &instruction, condition});
    } else if (isPrint(instruction)) {
      for (Value* argument : cast<CallInst>(instruction).args()) {
        demands_.push_back({SiteKind::Print, &instruction, argument});
      }
    } else if (calls(instruction, kAsyncCopy)) {
      for (const unsigned count : {kAsyncCount, kAsyncToStride, kAsyncFromStride}) {
        demands_.push_back({SiteKind::Address, &instruction, instruction.getOperand(count)});
      }
    }
  }

  Value* isGlobal(Builder& builder, const Place& place) const {
    return place.choose(builder, builder.getFalse(), [&](ObjectId object) {
      return emitter_.plan().objects[object].isGlobal() ? builder.getTrue() : nullptr;
    });
  }

  /// A value that is reported as it goes to global memory counts as written there.
  void setStoredShadow(MemoryOperation& operation, const ShadowValues& shadows) const {
    const Shadow shadow = shadows.of(operation.storedValue());
    if (!shadow || !operation.target || !isa<StoreInst>(operation.instruction)) return;
    Builder builder(operation.instruction);
    Value* isReported = operation.isCopy() ? builder.getFalse() : isGlobal(builder, operation.target->place);
    if (isZero(isReported)) {
      operation.storedShadow = shadow.bits;
    } else if (!isa<Constant>(isReported)) {
      operation.storedShadow =
          builder.CreateSelect(isReported, Constant::getNullValue(shadow.bits->getType()), shadow.bits);
    }
  }

  void check(const Demand& demand, const Shadow& shadow) {
    if (!shadow) return;
    Builder builder(demand.value == demand.user ? cast<Instruction>(shadow.bits)->getNextNode() : demand.user);
    builder.SetCurrentDebugLocation(demand.user->getDebugLoc());
    Value* applies = demand.kind == SiteKind::GlobalStore ? isGlobal(builder, demand.access->place) : builder.getTrue();
    if (isZero(applies)) return;

    // A condition's own place is more telling than that of the statement that branches on it.
    const auto* condition = demand.kind == SiteKind::Branch ? dyn_cast<CmpInst>(demand.value) : nullptr;
    const bool hasOwnPlace =
        condition != nullptr && condition->getDebugLoc() && condition->getParent() == demand.user->getParent();
    const SiteId id = emitter_.addSite(demand.kind, (hasOwnPlace ? condition : demand.user)->getDebugLoc());
    Site& site = emitter_.plan().sites[id];
    site.inputs = flow_.inputsOf(demand.value);
    if (demand.access != nullptr) {
      site.callPath = emitter_.plan().sites[demand.access->site].callPath;
      site.objects = demand.access->place.candidates;
    }
    Builder cold(addUnlikelyBlock(builder, both(builder, applies, anyBitSet(builder, shadow.bits))));
    emitter_.callHook(cold, hook::kUnwrittenUse, id, shadow.origin);
  }

  void checkDivision(Instruction& division, const Shadow& divisorShadow) {
    Builder builder(&division);
    Type* type = division.getType();
    Value* divisor = division.getOperand(1);
    Value* byZero = builder.CreateIsNull(divisor);
    Value* isBad = byZero;
    if (division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem) {
      Value* byMinusOne = builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type));
      Constant* least = ConstantInt::get(type, APInt::getSignedMinValue(type->getScalarSizeInBits()));
      if (!isZero(byMinusOne)) {
        isBad = either(builder, isBad, both(builder, byMinusOne, builder.CreateICmpEQ(division.getOperand(0), least)));
      }
    }
    if (isZero(isBad)) return;
    // An unwritten divisor only happens to be zero. Its quotient is reported where it is used.
    if (divisorShadow) isBad = both(builder, isBad, builder.CreateIsNull(divisorShadow.bits));

    const SiteId site = emitter_.addSite(SiteKind::Division, division.getDebugLoc());
    emitter_.plan().sites[site].inputs = flow_.inputsOf({division.getOperand(0), divisor});
    Builder cold(addUnlikelyBlock(builder, anyBitSet(builder, isBad)));
    emitter_.callHook(cold, hook::kBadDivision, site, anyBitSet(cold, byZero));
  }

  Emitter& emitter_;
  const ValueFlow& flow_;
  std::vector<Demand> demands_;
};

}  // namespace

void checkValues(Emitter& emitter, const ValueFlow& flow, MutableArrayRef<MemoryOperation> operations) {
  ValueChecker(emitter, flow).run(operations);
}

}  // namespace clscope::compiler
