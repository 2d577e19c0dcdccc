#include "compiler/instrument/emitter.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <stdexcept>

#include "compiler/calls.h"
#include "compiler/instrument/instrument.h"
#include "compiler/prepare/abi_values.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

Instruction* addBlock(Builder& builder, Value* condition, MDNode* weights) {
  Instruction* next = &*builder.GetInsertPoint();
  const DebugLoc location = builder.getCurrentDebugLocation();
  Instruction* end = SplitBlockAndInsertIfThen(condition, next->getIterator(), /*Unreachable=*/false, weights);
  end->setDebugLoc(location);
  builder.SetInsertPoint(next);
  builder.SetCurrentDebugLocation(location);
  return end;
}

}  // namespace

Emitter::Emitter(PreparedKernel& kernel, CheckPlan& plan)
    : kernel_(kernel), plan_(plan), entry_(*kernel.module->getFunction(abi::kEntry)) {}

SiteId Emitter::addSite(SiteKind kind, const DebugLoc& location) {
  if (plan_.sites.size() >> kSiteBits != 0) {
    throw std::length_error("the kernel has over 262,144 places to check once inlined; run it with --fast");
  }
  Site& site = plan_.sites.emplace_back(Site{.kind = kind});
  for (const DILocation* at = location; at != nullptr; at = at->getInlinedAt()) {
    if (at->getLine() != 0) site.callPath.push_back({at->getFilename().str(), at->getLine(), at->getColumn()});
  }
  if (site.callPath.empty()) site.callPath.push_back(kernel_.info->location);
  return plan_.sites.size() - 1;
}

Value* Emitter::isOn(Builder& builder, uint32_t& field) {
  if (field == 0) field = kernel_.layout.addLaunchField(1, 1, Specialise::Always);
  return builder.CreateTrunc(builder.CreateLoad(builder.getInt8Ty(), launchField(module(), field)),
                             builder.getInt1Ty());
}

Value* Emitter::launchValue(Builder& builder, Type* type, uint32_t& field) {
  if (field == 0) field = kernel_.layout.addLaunchField(sizeof(uint64_t), sizeof(uint64_t), Specialise::Never);
  return builder.CreateLoad(type, launchField(module(), field));
}

Value* Emitter::groupValue(Builder& builder, Type* type, uint32_t& field) {
  if (field == 0) field = kernel_.layout.addGroupField(sizeof(uint64_t), sizeof(uint64_t));
  return builder.CreateLoad(type, groupField(module(), field));
}

Value* Emitter::linearLocalId(Builder& builder) {
  Type* number = builder.getInt32Ty();
  Value* id = emitLocalId(builder, 2);
  for (const unsigned dimension : {1, 0}) {
    Constant* size = groupField(module(), offsetof(abi::GroupHeader, size) + dimension * sizeof(uint32_t));
    Value* outer = builder.CreateMul(id, builder.CreateLoad(number, size));
    id = builder.CreateAdd(outer, emitLocalId(builder, dimension));
  }
  return id;
}

CallInst* Emitter::callHook(Builder& builder, const char* name, SiteId site, ArrayRef<Value*> arguments) {
  Type* word = builder.getInt64Ty();
  Value* worker = builder.CreateLoad(word, groupField(module(), offsetof(abi::GroupHeader, worker)));
  SmallVector<Value*> values{worker, builder.getInt64(site), linearLocalId(builder)};
  values.append(arguments.begin(), arguments.end());

  bool touchesMemory = kernel_.options.debuggable;
  for (Value*& value : values) {
    const bool isPointer = value->getType()->isPointerTy();
    value = isPointer ? builder.CreateAddrSpaceCast(value, builder.getPtrTy()) : builder.CreateZExt(value, word);
    touchesMemory |= isPointer;
  }
  const bool answers = is_contained({hook::kDoubtfulAccess, hook::kLocate, hook::kAsyncCopy}, StringRef(name));
  CallInst* call = emitCall(builder, name, answers ? word : builder.getVoidTy(), values);
  call->setDoesNotThrow();
  if (!touchesMemory) call->setOnlyAccessesInaccessibleMemory();
  return call;
}

AllocaInst* Emitter::addScratch(Type* type) {
  BasicBlock& start = entry_.getEntryBlock();
  return Builder(&start, start.begin()).CreateAlloca(type);
}

Instruction* addConditionalBlock(Builder& builder, Value* condition) { return addBlock(builder, condition, nullptr); }

Instruction* addUnlikelyBlock(Builder& builder, Value* condition) {
  return addBlock(builder, condition, MDBuilder(builder.getContext()).createUnlikelyBranchWeights());
}

PHINode* zeroUnlessFrom(BasicBlock* taken, Value* value, BasicBlock* join) {
  PHINode* phi = PHINode::Create(value->getType(), 2, "", join->begin());
  for (BasicBlock* before : predecessors(join)) {
    phi->addIncoming(before == taken ? value : Constant::getNullValue(value->getType()), before);
  }
  return phi;
}

void setFlag(Instruction& instruction, const char* name) {
  instruction.setMetadata(name, MDNode::get(instruction.getContext(), {}));
}

void markAsBookkeeping(Instruction& access) {
  access.setNoSanitizeMetadata();
  setFlag(access, kBookkeepingTag);
}

Value* both(Builder& builder, Value* left, Value* right) {
  if (isa<Constant>(left)) std::swap(left, right);
  if (const auto* constant = dyn_cast<Constant>(right)) {
    if (constant->isNullValue()) return right;
    if (constant->isAllOnesValue()) return left;
  }
  return builder.CreateAnd(left, right);
}

Value* either(Builder& builder, Value* left, Value* right) {
  if (isa<Constant>(left)) std::swap(left, right);
  if (const auto* constant = dyn_cast<Constant>(right)) {
    if (constant->isNullValue()) return left;
    if (constant->isAllOnesValue()) return right;
  }
  return builder.CreateOr(left, right);
}

Value* conditionOf(const Instruction& instruction) {
  if (const auto* branch = dyn_cast<BranchInst>(&instruction)) {
    return branch->isConditional() ? branch->getCondition() : nullptr;
  }
  return isa<SwitchInst>(instruction) ? instruction.getOperand(0) : nullptr;
}

bool isZero(const Value* value) {
  const auto* constant = dyn_cast<Constant>(value);
  return constant != nullptr && constant->isNullValue();
}

}  // namespace clscope::compiler
