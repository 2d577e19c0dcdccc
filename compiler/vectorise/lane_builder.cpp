#include "compiler/vectorise/lane_builder.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Support/KnownBits.h>

#include "compiler/target.h"
#include "compiler/vectorise/arithmetic.h"

namespace clscope::compiler {

using namespace llvm;

LaneBuilder::LaneBuilder(Function& function, const ShapeAnalysis& shapes, unsigned lanes, Remarks& remarks)
    : IRBuilder(function.getContext(), InstSimplifyFolder(function.getDataLayout())),
      function_(function),
      shapes_(shapes),
      laneCount_(lanes),
      remarks_(remarks),
      mask_(Constant::getAllOnesValue(widen(getInt1Ty()))) {
  SetInsertPoint(newBlock());
}

void LaneBuilder::addRemark(Remarks& remarks, const Instruction& scalar, Remark::Kind kind) {
  const DILocation* at = scalar.getDebugLoc();
  if (at != nullptr && at->getLine() != 0) remarks.insert({{at->getFilename().str(), at->getLine()}, kind});
}

void LaneBuilder::define(const Value* scalar, Lanes lanes) { values_[scalar] = lanes; }

Value* LaneBuilder::baseOf(Value* scalar) const {
  const auto found = values_.find(scalar);
  return found == values_.end() ? scalar : found->second.base;
}

Value* LaneBuilder::guardOf(Value* scalar) {
  const Shape& shape = shapeOf(scalar);
  return shape.guarded ? values_.lookup(scalar).guard : getInt1(shape.isAffine());
}

Value* LaneBuilder::vectorOf(Value* scalar) {
  if (Value* vector = values_.lookup(scalar).vector) return vector;
  if (Value* vector = builtVectors_.lookup(scalar)) return vector;
  Value* vector = buildVector(scalar);
  builtVectors_[scalar] = vector;
  builtOrder_.push_back(scalar);
  return vector;
}

Value* LaneBuilder::buildVector(Value* scalar) {
  if (!isAllTrue(guardOf(scalar))) return widenArithmetic(*this, cast<Instruction>(*scalar));
  Value* base = baseOf(scalar);
  const std::vector<int64_t>& offsets = shapeOf(scalar).offsets;
  if (offsets.empty()) return splat(base);

  const bool isPointer = base->getType()->isPointerTy();
  SmallVector<Constant*> steps;
  for (const int64_t offset : offsets) {
    steps.push_back(ConstantInt::getSigned(isPointer ? getInt64Ty() : base->getType(), offset));
  }
  return isPointer ? CreatePtrAdd(base, ConstantVector::get(steps))
                   : CreateAdd(splat(base), ConstantVector::get(steps));
}

bool LaneBuilder::isAllTrue(const Value* value) {
  const auto* constant = dyn_cast<Constant>(value);
  return constant != nullptr && constant->isAllOnesValue();
}

bool LaneBuilder::isAllFalse(const Value* value) {
  const auto* constant = dyn_cast<Constant>(value);
  return constant != nullptr && constant->isNullValue();
}

void LaneBuilder::inScope(Value* mask, function_ref<void()> emit) {
  Value* outerMask = std::exchange(mask_, mask);
  const size_t outerVectors = builtOrder_.size();
  emit();
  for (const Value* scalar : drop_begin(builtOrder_, outerVectors)) builtVectors_.erase(scalar);
  builtOrder_.resize(outerVectors);
  mask_ = outerMask;
}

LaneBuilder::Values LaneBuilder::branchOn(Value* likely, function_ref<Values()> then,
                                          function_ref<Values()> otherwise) {
  if (isAllTrue(likely)) return then();
  if (isAllFalse(likely)) return otherwise();

  const std::array starts{newBlock(), newBlock()};
  BasicBlock* join = newBlock();
  CreateCondBr(likely, starts[0], starts[1], MDBuilder(getContext()).createLikelyBranchWeights());
  Values merged;
  for (BasicBlock* start : starts) {
    SetInsertPoint(start);
    Values results;
    inScope(mask_, [&] { results = start == starts[0] ? then() : otherwise(); });
    for (const auto [index, result] : enumerate(results)) {
      if (index == merged.size()) merged.push_back(PHINode::Create(result->getType(), 2, "", join));
      cast<PHINode>(merged[index])->addIncoming(result, GetInsertBlock());
    }
    CreateBr(join);
  }
  SetInsertPoint(join);
  return merged;
}

Value* LaneBuilder::simplified(Value* value) const {
  auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr) return value;
  if (Value* simpler = simplifyInstruction(instruction, function_.getDataLayout())) return simpler;
  if (!value->getType()->isIntegerTy()) return value;
  const KnownBits bits = computeKnownBits(value, function_.getDataLayout());
  return bits.isConstant() ? ConstantInt::get(value->getType(), bits.getConstant()) : value;
}

Type* LaneBuilder::widen(Type* scalar) const {
  if (auto* record = dyn_cast<StructType>(scalar)) {
    return StructType::get(getContext(), map_to_vector(record->elements(), [this](Type* type) { return widen(type); }));
  }
  return FixedVectorType::get(scalar, laneCount_);
}

Value* LaneBuilder::splat(Value* scalar) {
  auto* record = dyn_cast<StructType>(scalar->getType());
  if (record == nullptr) return CreateVectorSplat(laneCount_, scalar);
  Value* result = PoisonValue::get(widen(record));
  for (unsigned i = 0; i < record->getNumElements(); ++i) {
    result = CreateInsertValue(result, splat(CreateExtractValue(scalar, i)), i);
  }
  return result;
}

/// Combining whole registers first is far cheaper than packing each one's bits.
Value* LaneBuilder::foldToRegister(Value* mask, Instruction::BinaryOps operation) {
  for (unsigned count = laneCount_ / 2; count >= target().vectorBytes / 4; count /= 2) {
    mask = CreateBinOp(operation, slice(mask, 0, count), slice(mask, count, count));
  }
  return bitsOf(mask);
}

Value* LaneBuilder::any(Value* mask) { return CreateIsNotNull(foldToRegister(mask, Instruction::Or)); }

Value* LaneBuilder::all(Value* mask) {
  Value* bits = foldToRegister(mask, Instruction::And);
  return CreateICmpEQ(bits, Constant::getAllOnesValue(bits->getType()));
}

Value* LaneBuilder::bitsOf(Value* mask) {
  return CreateBitCast(mask, getIntNTy(cast<FixedVectorType>(mask->getType())->getNumElements()));
}

Value* LaneBuilder::slice(Value* vector, unsigned first, unsigned count) {
  return CreateShuffleVector(vector, createSequentialMask(first, count, 0));
}

BasicBlock* LaneBuilder::newBlock() { return BasicBlock::Create(getContext(), "", &function_); }

AllocaInst* LaneBuilder::newVariable(Type* type) {
  auto* variable =
      new AllocaInst(type, 0, nullptr, std::min(function_.getDataLayout().getPrefTypeAlign(type), Align(64)));
  variable->insertInto(&function_.getEntryBlock(), function_.getEntryBlock().begin());
  return variable;
}

}  // namespace clscope::compiler
