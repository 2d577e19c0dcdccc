#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueHandle.h>
#include <llvm/Transforms/Utils/Local.h>

#include <numeric>

#include "compiler/frontend/normalise.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

/// Lanes that follow each other both in memory and in a value.
struct Run {
  unsigned memoryLane;
  unsigned valueLane;
  unsigned length;
};

/// `lanes` pairs a lane of memory with a lane of the value.
SmallVector<Run> runsOf(ArrayRef<std::pair<unsigned, unsigned>> lanes) {
  SmallVector<Run> runs;
  for (const auto [memoryLane, valueLane] : lanes) {
    if (!runs.empty() && memoryLane == runs.back().memoryLane + runs.back().length &&
        valueLane == runs.back().valueLane + runs.back().length) {
      ++runs.back().length;
    } else {
      runs.push_back({memoryLane, valueLane, 1});
    }
  }
  return runs;
}

unsigned laneCount(const Value* vector) { return cast<FixedVectorType>(vector->getType())->getNumElements(); }

/// Emits accesses to some lanes of the vector that a load or a store covers, in its place.
class LaneAccess {
 public:
  explicit LaneAccess(Instruction& whole)
      : builder(&whole), whole_(whole), element_(getLoadStoreType(&whole)->getScalarType()) {}

  LoadInst* load(Value* lane, unsigned length = 1) {
    Type* type = length == 1 ? element_ : FixedVectorType::get(element_, length);
    return builder.CreateAlignedLoad(type, address(lane), alignment(lane), whole_.isVolatile());
  }

  void store(Value* value, Value* lane) {
    builder.CreateAlignedStore(value, address(lane), alignment(lane), whole_.isVolatile());
  }

  void store(Value* vector, const Run& run) {
    SmallVector<int> mask(run.length);
    std::iota(mask.begin(), mask.end(), run.valueLane);
    Value* part = vector;
    if (run.length == 1) {
      part = builder.CreateExtractElement(vector, run.valueLane);
    } else if (run.length != laneCount(vector)) {
      part = builder.CreateShuffleVector(vector, mask);
    }
    store(part, builder.getInt64(run.memoryLane));
  }

  IRBuilder<> builder;

 private:
  Value* address(Value* lane) {
    Value* vector = getLoadStorePointerOperand(&whole_);
    const auto* constant = dyn_cast<Constant>(lane);
    return constant != nullptr && constant->isNullValue() ? vector : builder.CreateGEP(element_, vector, lane);
  }

  Align alignment(Value* lane) const {
    const auto* constant = dyn_cast<ConstantInt>(lane);
    const uint64_t lanes = constant != nullptr ? constant->getZExtValue() : 1;
    return commonAlignment(getLoadStoreAlignment(&whole_), lanes * element_->getScalarSizeInBits() / 8);
  }

  Instruction& whole_;
  Type* element_;
};

bool coversPrivateVariable(Instruction& access) {
  const auto* variable = dyn_cast<AllocaInst>(getLoadStorePointerOperand(&access));
  return variable != nullptr && variable->getAllocatedType() == getLoadStoreType(&access);
}

/// Loads the lanes that a shuffle takes from `whole`.
Value* loadShuffled(LoadInst& whole, ArrayRef<int> mask) {
  SmallVector<std::pair<unsigned, unsigned>> lanes;
  for (const auto [valueLane, memoryLane] : enumerate(mask)) {
    if (memoryLane >= 0 && unsigned(memoryLane) < laneCount(&whole)) lanes.emplace_back(memoryLane, valueLane);
  }
  LaneAccess access(whole);
  const SmallVector<Run> runs = runsOf(lanes);
  if (runs.size() == 1 && runs[0].length == mask.size()) {
    return access.load(access.builder.getInt64(runs[0].memoryLane), runs[0].length);
  }
  Value* result = Constant::getNullValue(FixedVectorType::get(whole.getType()->getScalarType(), mask.size()));
  for (const auto [memoryLane, valueLane] : lanes) {
    result = access.builder.CreateInsertElement(result, access.load(access.builder.getInt64(memoryLane)), valueLane);
  }
  return result;
}

bool leavesLanesOut(const ShuffleVectorInst& shuffle) {
  const auto isUnused = [&](int lane) { return !is_contained(shuffle.getShuffleMask(), lane); };
  return isa<UndefValue>(shuffle.getOperand(1)) && any_of(seq<int>(int(laneCount(shuffle.getOperand(0)))), isUnused);
}

void narrowLoad(LoadInst& whole) {
  // Clang reads the old value even when an assignment names every lane.
  if (RecursivelyDeleteTriviallyDeadInstructions(&whole)) return;
  if (!whole.hasOneUse() || coversPrivateVariable(whole)) return;
  auto* user = cast<Instruction>(whole.user_back());
  Value* narrowed = nullptr;
  if (auto* shuffle = dyn_cast<ShuffleVectorInst>(user); shuffle != nullptr && leavesLanesOut(*shuffle)) {
    narrowed = loadShuffled(whole, shuffle->getShuffleMask());
  } else if (auto* extract = dyn_cast<ExtractElementInst>(user)) {
    Value* lane = extract->getIndexOperand();
    if (!isa<Constant>(lane)) {
      // The index is computed after the load. C does not order the two.
      if (whole.getParent() != extract->getParent()) return;
      whole.moveBefore(extract->getIterator());
    }
    narrowed = LaneAccess(whole).load(lane);
  } else {
    return;
  }
  user->replaceAllUsesWith(narrowed);
  user->eraseFromParent();
  whole.eraseFromParent();
  if (auto* load = dyn_cast<LoadInst>(narrowed); load != nullptr && load->getType()->isVectorTy()) narrowLoad(*load);
}

/// The load from which `store` takes the lanes that it does not mean to change.
LoadInst* unchangedLanes(StoreInst& store) {
  auto* update = dyn_cast<Instruction>(store.getValueOperand());
  if (!isa_and_nonnull<InsertElementInst, ShuffleVectorInst>(update) || !update->hasOneUse()) return nullptr;
  auto* load = dyn_cast<LoadInst>(update->getOperand(0));
  const bool isReadBack =
      load != nullptr && load->hasOneUse() && load->getPointerOperand() == store.getPointerOperand();
  // In `v = v.yx` the second operand is unused.
  return isReadBack && !isa<PoisonValue>(update->getOperand(1)) ? load : nullptr;
}

void storeChangedLanes(StoreInst& store) {
  LaneAccess access(store);
  auto* update = cast<Instruction>(store.getValueOperand());
  auto* shuffle = dyn_cast<ShuffleVectorInst>(update);
  if (shuffle == nullptr) {
    access.store(update->getOperand(1), update->getOperand(2));
    return;
  }
  const int width = int(laneCount(shuffle));
  SmallVector<std::pair<unsigned, unsigned>> lanes;
  for (const auto [memoryLane, source] : enumerate(shuffle->getShuffleMask())) {
    if (source >= width) lanes.emplace_back(memoryLane, source - width);
  }
  for (const Run& run : runsOf(lanes)) access.store(shuffle->getOperand(1), run);
}

/// The value whose first three lanes a store of a padded 3-vector holds, or null.
Value* unpadded(Value* value) {
  if (laneCount(value) != 4) return nullptr;
  if (auto* constant = dyn_cast<Constant>(value)) {
    return isa_and_nonnull<UndefValue>(constant->getAggregateElement(3)) ? value : nullptr;
  }
  auto* shuffle = dyn_cast<ShuffleVectorInst>(value);
  const bool isPadding =
      shuffle != nullptr && laneCount(shuffle->getOperand(0)) == 3 && isa<UndefValue>(shuffle->getOperand(1)) &&
      shuffle->getShuffleMask().take_front(3).equals({0, 1, 2}) && unsigned(shuffle->getMaskValue(3)) >= 3;
  return isPadding ? shuffle->getOperand(0) : nullptr;
}

void narrowStore(StoreInst& store) {
  if (coversPrivateVariable(store)) return;
  Value* value = store.getValueOperand();
  if (LoadInst* readBack = unchangedLanes(store)) {
    storeChangedLanes(store);
    readBack->setVolatile(false);
  } else if (Value* vector = unpadded(value)) {
    LaneAccess(store).store(vector, Run{0, 0, 3});
  } else {
    return;
  }
  store.eraseFromParent();
  RecursivelyDeleteTriviallyDeadInstructions(value);
}

}  // namespace

void narrowVectorAccesses(Function& function) {
  SmallVector<WeakVH> accesses;
  for (Instruction& instruction : instructions(function)) {
    if (isa<LoadInst, StoreInst>(instruction) && getLoadStoreType(&instruction)->isVectorTy()) {
      accesses.emplace_back(&instruction);
    }
  }
  for (Value* access : accesses) {
    if (auto* load = dyn_cast_or_null<LoadInst>(access)) {
      narrowLoad(*load);
    } else if (access != nullptr) {
      narrowStore(*cast<StoreInst>(access));
    }
  }
}

}  // namespace clscope::compiler
