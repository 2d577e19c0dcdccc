#include "compiler/vectorise/access_log.h"

#include "compiler/calls.h"
#include "compiler/instrument/check_plan.h"
#include "compiler/vectorise/each_lane.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

enum Operand : unsigned { Worker, SiteOperand, Item, Object, Offset, Size, StoredValue };

/// Lanes in rows of one length, within each of which a value grows by one step.
struct Rows {
  unsigned length;
  int64_t step;
};

std::optional<Rows> rowsOf(const Shape& shape, unsigned lanes) {
  if (!shape.isAffine()) return std::nullopt;
  if (shape.offsets.empty()) return Rows{lanes, 0};
  const std::vector<int64_t>& offsets = shape.offsets;
  const auto follows = [&](unsigned lane) { return offsets[lane] == offsets[lane - 1] + offsets[1]; };
  unsigned length = 2;
  while (length < lanes && follows(length)) ++length;
  for (unsigned lane = length; lane < lanes; ++lane) {
    if (lane % length != 0 && !follows(lane)) return std::nullopt;
  }
  return Rows{length, offsets[1]};
}

class LogEmitter {
 public:
  LogEmitter(LaneBuilder& builder, CallInst& scalar)
      : builder_(builder), scalar_(scalar), null_(ConstantPointerNull::get(builder.getPtrTy())) {}

  void run() {
    constexpr unsigned kShortestRow = 8;
    Value* value = scalar_.getArgOperand(StoredValue);
    if (!isa<Constant>(value) || !cast<Constant>(value)->isNullValue()) values_ = spill(value);
    mask_ = builder_.CreateZExt(builder_.bitsOf(builder_.mask()), builder_.getInt64Ty());

    Value* offset = scalar_.getArgOperand(Offset);
    const Shape& shape = builder_.shapeOf(offset);
    const std::optional<Rows> rows = rowsOf(shape, builder_.laneCount());
    const auto listed = [&] {
      call(0, builder_.laneCount(), builder_.getInt64(0), 0, spill(offset));
      return LaneBuilder::Values{};
    };
    if (!rows || rows->length < std::min(kShortestRow, builder_.laneCount())) {
      listed();
      return;
    }
    const auto byRows = [&] {
      for (unsigned lane = 0; lane < builder_.laneCount(); lane += rows->length) {
        Value* distance = builder_.getInt64(lane == 0 ? 0 : shape.offsets[lane]);
        call(lane, rows->length, builder_.CreateAdd(builder_.baseOf(offset), distance), rows->step, null_);
      }
      return LaneBuilder::Values{};
    };
    builder_.branchOn(builder_.guardOf(offset), byRows, listed);
  }

 private:
  Value* spill(Value* scalar) {
    Value* vector = builder_.vectorOf(scalar);
    AllocaInst* array = builder_.newVariable(vector->getType());
    builder_.CreateAlignedStore(vector, array, array->getAlign());
    return array;
  }

  void call(unsigned firstLane, unsigned lanes, Value* offset, int64_t stride, Value* offsets) {
    const auto base = [&](Operand operand) { return builder_.baseOf(scalar_.getArgOperand(operand)); };
    const bool areAddresses = calls(scalar_, hook::kLogBytes);
    Type* word = builder_.getInt64Ty();
    const std::array<Value*, sizeof(hook::LaneAccesses) / sizeof(uint64_t)> fields{
        base(SiteOperand),
        builder_.CreateAdd(base(Item), builder_.getInt64(firstLane)),
        base(Object),
        base(Size),
        offset,
        builder_.CreateAnd(builder_.CreateLShr(mask_, firstLane), maskTrailingOnes<uint64_t>(lanes)),
        builder_.getInt64(stride),
        offsets,
        values_ == nullptr ? null_ : builder_.CreateConstGEP1_32(word, values_, firstLane),
        builder_.getInt64(areAddresses ? 1 : 0)};
    AllocaInst* record = builder_.newVariable(ArrayType::get(word, fields.size()));
    for (const auto [index, field] : enumerate(fields)) {
      builder_.CreateStore(field, builder_.CreateConstGEP1_32(word, record, index));
    }
    CallInst* call = emitCall(builder_, hook::kLogLanes, builder_.getVoidTy(), {base(Worker), record});
    call->setDoesNotThrow();
    call->setMemoryEffects(MemoryEffects::inaccessibleMemOnly() | MemoryEffects::readOnly());
  }

  LaneBuilder& builder_;
  CallInst& scalar_;
  Value* null_;
  Value* values_ = nullptr;
  Value* mask_ = nullptr;
};

}  // namespace

bool emitAccessLog(LaneBuilder& builder, Instruction& scalar) {
  if (!calls(scalar, hook::kLog) && !calls(scalar, hook::kLogBytes)) return false;
  const auto isUniform = [&](Operand operand) { return builder.shapeOf(scalar.getOperand(operand)).isUniform(); };
  const std::optional<Rows> items = rowsOf(builder.shapeOf(scalar.getOperand(Item)), builder.laneCount());
  if (!all_of(std::array{Worker, SiteOperand, Object, Size}, isUniform) || !items || items->step != 1 ||
      items->length != builder.laneCount()) {
    return false;
  }
  builder.branchOn(
      builder.guardOf(scalar.getOperand(Item)),
      [&] { return LogEmitter(builder, cast<CallInst>(scalar)).run(), LaneBuilder::Values{}; },
      [&] { return emitForEachLane(builder, scalar), LaneBuilder::Values{}; });
  return true;
}

}  // namespace clscope::compiler
