#include "compiler/vectorise/block_body.h"

#include <llvm/IR/IntrinsicInst.h>

#include "compiler/abi.h"
#include "compiler/calls.h"
#include "compiler/vectorise/access_log.h"
#include "compiler/vectorise/affine.h"
#include "compiler/vectorise/arithmetic.h"
#include "compiler/vectorise/each_lane.h"
#include "compiler/vectorise/memory.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

class BodyEmitter {
 public:
  explicit BodyEmitter(LaneBuilder& builder) : builder_(builder) {}

  void emit(Instruction& scalar) {
    if (done_.contains(&scalar)) return;
    if (!scalar.getType()->isVoidTy() && builder_.shapeOf(&scalar).isAffine()) {
      builder_.define(&scalar, emitAffine(builder_, scalar));
    } else if (isa<LoadInst>(scalar) && isWidenableAccess(scalar)) {
      load(scalar);
    } else if (isa<StoreInst>(scalar) && isWidenableAccess(scalar)) {
      store(scalar);
    } else if (isa<FenceInst>(scalar) || calls(scalar, abi::kAbandon)) {
      cloneOnBases(builder_, scalar);
    } else if (!emitAccessLog(builder_, scalar)) {
      builder_.define(&scalar, {.vector = varyingResult(scalar)});
    }
  }

 private:
  AccessGroup groupAt(Instruction& first) {
    return findAccessGroup(first, builder_.shapeOf(getLoadStorePointerOperand(&first)));
  }

  /// A group of loads happens at its first member.
  void load(Instruction& first) {
    const AccessGroup group = groupAt(first);
    for (const auto [member, vector] : zip(group.members, emitLoads(builder_, group))) {
      builder_.define(member, {.vector = vector});
      done_.insert(member);
    }
  }

  /// A group of stores happens at its last, when all the values are there.
  void store(Instruction& member) {
    if (stores_.members.empty()) stores_ = groupAt(member);
    if (&member == stores_.members.back()) emitStores(builder_, std::exchange(stores_, {}));
  }

  Value* varyingResult(Instruction& scalar) {
    if (hasVectorForm(scalar)) return widenArithmetic(builder_, scalar);
    if (auto* atomic = dyn_cast<AtomicRMWInst>(&scalar)) return emitAtomicUpdate(builder_, *atomic);
    if (calls(scalar, abi::kSharedInVector)) return emitSharedInVector(builder_, scalar.getOperand(0));
    const bool isHostCall = isa<CallInst>(scalar) && !isa<IntrinsicInst>(scalar);
    if (!isHostCall) builder_.remark(scalar, Remark::Kind::OneLaneAtATime);
    return emitForEachLane(builder_, scalar);
  }

  LaneBuilder& builder_;
  SmallPtrSet<const Instruction*, 8> done_;
  AccessGroup stores_;
};

}  // namespace

void emitBlockBody(LaneBuilder& builder, BasicBlock& block) {
  BodyEmitter emitter(builder);
  for (Instruction& scalar : make_range(block.getFirstNonPHIIt(), block.getTerminator()->getIterator())) {
    emitter.emit(scalar);
  }
}

}  // namespace clscope::compiler
