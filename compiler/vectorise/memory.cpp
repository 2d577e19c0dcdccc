#include "compiler/vectorise/memory.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>

#include "compiler/kernel_layout.h"
#include "compiler/target.h"
#include "compiler/vectorise/each_lane.h"

namespace clscope::compiler {
namespace {

using namespace llvm;
using Values = LaneBuilder::Values;

/// Local and private memory belong to this thread and have slack, so idle lanes near an active one may touch them.
bool mayTouchIdleLanes(const Instruction& access, const AccessRuns& runs) {
  const auto space = static_cast<AddressSpace>(getLoadStoreAddressSpace(&access));
  const auto* block = dyn_cast<GlobalVariable>(getUnderlyingObject(getLoadStorePointerOperand(&access)));
  const bool isOwn = space == AddressSpace::Local || (block != nullptr && !block->isConstant());
  return isOwn && runs.spanInBytes() <= kLocalMemorySlack;
}

Value* activeLane(LaneBuilder& builder, Intrinsic::ID fromWhichEnd) {
  Value* count = builder.CreateBinaryIntrinsic(fromWhichEnd, builder.bitsOf(builder.mask()), builder.getTrue());
  if (fromWhichEnd == Intrinsic::cttz) return count;
  return builder.CreateSub(ConstantInt::get(count->getType(), builder.laneCount() - 1), count);
}

/// An address as a uniform base and one index for each lane, which is what the processor's gathers take.
struct IndexedAddress {
  Value* base = nullptr;  ///< Null when `indices` holds whole pointers.
  Type* step = nullptr;
  Value* indices = nullptr;
  bool isSigned = true;

  IndexedAddress(LaneBuilder& builder, Value* address) {
    const DataLayout& layout = builder.GetInsertBlock()->getDataLayout();
    APInt distance(64, 0);
    auto* element = dyn_cast<GetElementPtrInst>(address->stripAndAccumulateConstantOffsets(layout, distance, true));
    if (element == nullptr || element->getType() != address->getType() || element->getNumIndices() != 1 ||
        !builder.shapeOf(element->getPointerOperand()).isUniform()) {
      indices = builder.vectorOf(address);
      return;
    }
    base = builder.CreatePtrAdd(builder.baseOf(element->getPointerOperand()), builder.getInt(distance));
    step = element->getSourceElementType();
    Value* index = element->getOperand(1);
    if (isa<SExtInst, ZExtInst>(index)) {
      isSigned = isa<SExtInst>(index) || cast<Instruction>(index)->hasNonNeg();
      index = cast<Instruction>(index)->getOperand(0);
    }
    indices = builder.vectorOf(index);
  }

  /// `index` is all of `indices`, or one lane of them.
  Value* at(LaneBuilder& builder, Value* index) const {
    if (base == nullptr) return index;
    return builder.CreateGEP(step, base,
                             builder.CreateIntCast(index, index->getType()->getWithNewBitWidth(64), isSigned));
  }
};

/// Reads each lane's members with one load, and then sorts them by member.
Values loadLaneByLane(LaneBuilder& builder, const AccessGroup& group, const IndexedAddress& address) {
  auto& first = cast<LoadInst>(*group.members.front());
  const auto elementBytes = static_cast<int64_t>(first.getDataLayout().getTypeStoreSize(first.getType()));
  const auto [nearest, farthest] = std::ranges::minmax(group.distances);
  const auto length = static_cast<unsigned>((farthest - nearest) / elementBytes + 1);
  Type* rowType = length == 1 ? first.getType() : FixedVectorType::get(first.getType(), length);

  Value* indices = address.indices;
  if (!builder.allLanesActive()) {
    Value* safe = builder.CreateExtractElement(indices, activeLane(builder, Intrinsic::cttz));
    indices = builder.CreateSelect(builder.mask(), indices, builder.splat(safe));
  }
  SmallVector<Value*> rows;
  for (unsigned lane = 0; lane < builder.laneCount(); ++lane) {
    Value* pointer = builder.CreatePtrAdd(address.at(builder, builder.CreateExtractElement(indices, lane)),
                                          builder.getInt64(nearest));
    LoadInst* row = builder.CreateAlignedLoad(rowType, pointer, commonAlignment(first.getAlign(), elementBytes));
    row->copyMetadata(first, {LLVMContext::MD_tbaa});
    rows.push_back(row);
  }
  if (length == 1) {
    Value* result = PoisonValue::get(builder.widen(rowType));
    for (const auto [lane, row] : enumerate(rows)) result = builder.CreateInsertElement(result, row, lane);
    return {result};
  }
  Value* all = concatenateVectors(builder, rows);
  return map_to_vector<4>(group.distances, [&, nearest = nearest](int64_t distance) {
    return builder.CreateShuffleVector(
        all, createStrideMask((distance - nearest) / elementBytes, length, builder.laneCount()));
  });
}

Values gather(LaneBuilder& builder, const AccessGroup& group, bool isRare) {
  auto& first = cast<LoadInst>(*group.members.front());
  const IndexedAddress address(builder, first.getPointerOperand());
  const bool inHardware = target().hasGather && first.getDataLayout().getTypeStoreSize(first.getType()) >= 4;
  const bool isAlone = group.members.size() == 1;
  if (!inHardware && isRare && isAlone) return {emitForEachLane(builder, first)};
  if (!inHardware || (!isRare && !isAlone)) return loadLaneByLane(builder, group, address);

  Values results;
  Type* type = builder.widen(first.getType());
  for (const int64_t distance : group.distances) {
    Value* pointers = builder.CreatePtrAdd(address.at(builder, address.indices), builder.getInt64(distance));
    CallInst* load = builder.CreateMaskedGather(type, pointers, Align(1), builder.mask(), Constant::getNullValue(type));
    load->copyMetadata(first, {LLVMContext::MD_tbaa});
    results.push_back(load);
  }
  return results;
}

void scatter(LaneBuilder& builder, StoreInst& store, bool isRare) {
  const bool inHardware =
      target().hasMaskRegisters && store.getDataLayout().getTypeStoreSize(store.getAccessType()) >= 4;
  if (!inHardware && (isRare || !builder.allLanesActive())) {
    emitForEachLane(builder, store);
    return;
  }
  const IndexedAddress address(builder, store.getPointerOperand());
  Value* values = builder.vectorOf(store.getValueOperand());
  if (inHardware) {
    builder.CreateMaskedScatter(values, address.at(builder, address.indices), Align(1), builder.mask());
    return;
  }
  for (unsigned lane = 0; lane < builder.laneCount(); ++lane) {
    Value* pointer = address.at(builder, builder.CreateExtractElement(address.indices, lane));
    builder.CreateAlignedStore(builder.CreateExtractElement(values, lane), pointer, store.getAlign())
        ->copyMetadata(store, {LLVMContext::MD_tbaa});
  }
}

void storeLastLane(LaneBuilder& builder, StoreInst& store) {
  Value* scalar = store.getValueOperand();
  Value* value = builder.shapeOf(scalar).isUniform()
                     ? builder.baseOf(scalar)
                     : builder.CreateExtractElement(builder.vectorOf(scalar), activeLane(builder, Intrinsic::ctlz));
  builder.CreateAlignedStore(value, builder.baseOf(store.getPointerOperand()), store.getAlign(), store.isVolatile())
      ->copyMetadata(store, {LLVMContext::MD_tbaa});
}

void storeMasked(LaneBuilder& builder, const AccessRuns& runs, const Values& values) {
  if (target().hasMaskRegisters) return runs.store(values, builder.mask(), false);
  // Without mask registers a masked store can cost twenty plain ones.
  builder.branchOn(
      builder.all(builder.mask()), [&] { return runs.store(values, nullptr, false), Values{}; },
      [&] { return runs.store(values, builder.mask(), false), Values{}; });
}

}  // namespace

bool isWidenableAccess(const Instruction& access) {
  const uint64_t bits = access.getDataLayout().getTypeSizeInBits(getLoadStoreType(&access));
  return !access.isAtomic() && bits >= 8 && bits <= 64 && isPowerOf2_64(bits);
}

Values emitLoads(LaneBuilder& builder, const AccessGroup& group) {
  auto& first = cast<LoadInst>(*group.members.front());
  const AccessRuns runs(builder, group);
  if (!runs.isRegular()) {
    if (builder.shapeOf(first.getPointerOperand()).isVarying()) builder.remark(first, Remark::Kind::Gather);
    return gather(builder, group, false);
  }
  Value* fits = builder.guardOf(first.getPointerOperand());
  Value* mask = nullptr;
  const bool isOneAddress = builder.shapeOf(first.getPointerOperand()).isLikelyUniform();
  if (!builder.allLanesActive() && !isOneAddress && !mayTouchIdleLanes(first, runs)) {
    if (runs.suitsMasks()) {
      mask = builder.mask();
    } else {
      fits = builder.CreateLogicalAnd(fits, builder.all(builder.mask()));
    }
  }
  return builder.branchOn(
      fits, [&] { return runs.load(mask); }, [&] { return gather(builder, group, !isa<Constant>(fits)); });
}

void emitStores(LaneBuilder& builder, const AccessGroup& group) {
  auto& first = cast<StoreInst>(*group.members.front());
  Value* fits = builder.guardOf(first.getPointerOperand());
  const auto scatterAll = [&] {
    for (Instruction* member : group.members) scatter(builder, cast<StoreInst>(*member), !isa<Constant>(fits));
    return Values{};
  };
  if (builder.shapeOf(first.getPointerOperand()).isLikelyUniform()) {
    builder.branchOn(fits, [&] { return storeLastLane(builder, first), Values{}; }, scatterAll);
    return;
  }
  const AccessRuns runs(builder, group);
  if (!runs.isRegular()) {
    if (builder.shapeOf(first.getPointerOperand()).isVarying()) builder.remark(first, Remark::Kind::Scatter);
    scatterAll();
    return;
  }
  const bool rewritesIdle = mayTouchIdleLanes(first, runs) && runs.hasOneLanePerElement();
  const bool isMasked = !builder.allLanesActive() && (rewritesIdle || runs.suitsMasks());
  if (!isMasked) fits = builder.CreateLogicalAnd(fits, builder.all(builder.mask()));
  const auto storeRuns = [&] {
    const auto values =
        map_to_vector<4>(group.members, [&](Instruction* member) { return builder.vectorOf(member->getOperand(0)); });
    if (isMasked && !rewritesIdle) {
      storeMasked(builder, runs, values);
    } else {
      runs.store(values, isMasked ? builder.mask() : nullptr, rewritesIdle);
    }
    return Values{};
  };
  builder.branchOn(fits, storeRuns, scatterAll);
}

}  // namespace clscope::compiler
