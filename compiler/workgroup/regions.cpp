#include "compiler/workgroup/regions.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include <map>
#include <set>

#include "compiler/calls.h"
#include "compiler/prepare/abi_values.h"
#include "compiler/prepare/barriers.h"
#include "compiler/workgroup/aliasing.h"
#include "compiler/workgroup/group_shapes.h"
#include "compiler/workgroup/live_values.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

/// What all regions of a kernel have in common.
struct Plan {
  const SplitOptions& options;
  const Scratch& scratch;
  const LiveValues& live;
  const Regions& result;
  FunctionType* type;
  SmallVector<CallInst*> barriers;
  std::map<const BasicBlock*, unsigned> barrierEnding;
  /// For each of live.places(): its index among the shared values, or its offset in scratch memory.
  SmallVector<uint64_t> positions;
};

/// A vector of i1 in memory would be packed, and converting it slow.
Type* storedType(Type* type) { return type->isIntOrIntVectorTy(1) ? type->getWithNewBitWidth(32) : type; }

class RegionBuilder {
 public:
  RegionBuilder(const Plan& plan, Function& entry)
      : plan_(plan),
        function_(Function::Create(plan.type, GlobalValue::InternalLinkage, "", entry.getParent())),
        prologue_(BasicBlock::Create(entry.getContext(), "", function_)),
        builder_(prologue_) {
    function_->setAttributes(entry.getAttributes());
    for (const unsigned dimension : {Regions::X, Regions::Y, Regions::Z}) {
      const uint64_t end =
          alignTo(plan.options.group.largest[dimension], dimension == 0 ? plan.options.tile.columns : 1);
      function_->addParamAttr(
          dimension, Attribute::get(entry.getContext(), Attribute::Range, ConstantRange(APInt(32, 0), APInt(32, end))));
    }
  }

  /// `barrier` is the one that the region follows, if any.
  Regions::Region build(BasicBlock* start, std::optional<unsigned> barrier) {
    skipMissingItems();
    const ArrayRef<Instruction*> liveIn = barrier ? plan_.live.liveAt(*barrier) : ArrayRef<Instruction*>();
    if (barrier) restored_[plan_.barriers[*barrier]] = function_->getArg(Regions::MeetingMask);
    for (Instruction* value : liveIn) restore(value);

    cloneBlocks(start);
    builder_.CreateBr(cast<BasicBlock>(copies_[start]));
    for (Instruction* value : liveIn) copies_.insert({value, restored_[value]});
    SmallVector<BasicBlock*> clones;
    for (BasicBlock* block : blocks_) clones.push_back(finishBlock(block));
    remapInstructionsInBlocks(clones, copies_);
    for (Instruction* value : liveIn) mergeWithRedefinition(value);

    for (BasicBlock* clone : clones) {
      if (clone->getSinglePredecessor() != nullptr) FoldSingleEntryPHINodes(clone);
    }
    dropNeedlessSaves();
    replaceLocalIds();
    return {function_, {successors_.begin(), successors_.end()}};
  }

 private:
  void skipMissingItems() {
    if (!plan_.options.group.hasPartialTiles(plan_.options.tile)) return;
    BasicBlock* missing = BasicBlock::Create(builder_.getContext(), "", function_);
    prologue_ = BasicBlock::Create(builder_.getContext(), "", function_);
    builder_.CreateCondBr(builder_.CreateICmpSLT(emitLocalId(builder_, 0), plan_.options.group.emitSize(builder_, 0)),
                          prologue_, missing);
    ReturnInst::Create(builder_.getContext(), missing);
    builder_.SetInsertPoint(prologue_);
  }

  Value* addressOfKept(unsigned place) {
    return builder_.CreateGEP(storedType(plan_.live.places()[place].type),
                              plan_.scratch.addressAt(plan_.positions[place]), plan_.scratch.emitSlot(builder_));
  }

  Value* restore(Instruction* value) {
    if (Value* known = restored_.lookup(value)) return known;
    const std::optional<unsigned> place = plan_.live.placeOf(value);
    Value* result = nullptr;
    if (!place) {
      Instruction* copy = value->clone();
      for (Use& operand : copy->operands()) {
        if (auto* source = dyn_cast<Instruction>(operand)) operand.set(restore(source));
      }
      result = builder_.Insert(copy);
    } else if (plan_.live.places()[*place].isShared) {
      result = function_->getArg(Regions::FirstShared + plan_.positions[*place]);
    } else {
      LoadInst* load = builder_.CreateLoad(storedType(value->getType()), addressOfKept(*place));
      markAsKeptValue(*load);
      result = load->getType() == value->getType() ? load : builder_.CreateIsNotNull(load);
    }
    if (place) alreadyIn_[*place] = result;
    return restored_[value] = result;
  }

  void cloneBlocks(BasicBlock* start) {
    blocks_.insert(start);
    for (size_t cloned = 0; cloned < blocks_.size();) {
      BasicBlock* block = blocks_[cloned++];
      copies_[block] = CloneBasicBlock(block, copies_, "", function_);
      if (!plan_.barrierEnding.contains(block)) blocks_.insert_range(llvm::successors(block));
    }
  }

  /// Cuts the copy's edges from outside the region, and ends the region at a barrier or return.
  BasicBlock* finishBlock(BasicBlock* block) {
    auto* clone = cast<BasicBlock>(copies_[block]);
    for (PHINode& phi : clone->phis()) {
      phi.removeIncomingValueIf([&](unsigned index) { return !blocks_.contains(phi.getIncomingBlock(index)); }, false);
    }
    builder_.SetInsertPoint(clone->getTerminator());
    if (isa<ReturnInst>(clone->getTerminator())) leaveFor(abi::kReturned);
    const auto ending = plan_.barrierEnding.find(block);
    if (ending == plan_.barrierEnding.end()) return clone;

    const unsigned barrier = ending->second;
    for (Instruction* value : plan_.live.liveAt(barrier)) {
      if (value != plan_.barriers[barrier]) save(value);
    }
    leaveFor(barrier + 1);
    // A meeting's result comes into the next region as a parameter.
    auto* call = cast<Instruction>(copies_[plan_.barriers[barrier]]);
    copies_.erase(plan_.barriers[barrier]);
    if (Value* earlier = restored_.lookup(plan_.barriers[barrier])) copies_[plan_.barriers[barrier]] = earlier;
    call->eraseFromParent();
    ReplaceInstWithInst(clone->getTerminator(), ReturnInst::Create(builder_.getContext()));
    return clone;
  }

  /// `value` is still the original, which remapping replaces.
  void save(Instruction* value) {
    const std::optional<unsigned> place = plan_.live.placeOf(value);
    if (!place) return;
    Type* type = storedType(value->getType());
    StoreInst* store = nullptr;
    if (plan_.live.places()[*place].isShared) {
      store = builder_.CreateStore(
          value, function_->getArg(Regions::FirstShared + plan_.result.sharedTypes.size() + plan_.positions[*place]));
    } else {
      store = builder_.CreateStore(type == value->getType() ? value : builder_.CreateSExt(value, type),
                                   addressOfKept(*place));
    }
    markAsKeptValue(*store);
    saves_.emplace_back(store, *place);
  }

  void leaveFor(uint32_t region) {
    successors_.insert(region);
    if (plan_.barriers.empty()) return;
    Value* address = function_->getArg(Regions::NextRegion);
    if (const auto& offset = plan_.result.stopsOffset) {
      Value* item = builder_.CreateSExt(plan_.options.group.emitLinearId(builder_), builder_.getInt64Ty());
      address = builder_.CreateGEP(builder_.getInt32Ty(), plan_.scratch.addressAt(*offset), item);
    }
    markAsKeptValue(*builder_.CreateStore(builder_.getInt32(region), address));
  }

  /// In a loop, a region may both receive a value and compute the next.
  void mergeWithRedefinition(Instruction* value) {
    if (copies_[value] == restored_[value]) return;
    auto* copy = cast<Instruction>(copies_[value]);
    SSAUpdater updater;
    updater.Initialize(value->getType(), "");
    updater.AddAvailableValue(prologue_, restored_[value]);
    updater.AddAvailableValue(copy->getParent(), copy);
    for (Use* use : to_vector(make_pointer_range(copy->uses()))) {
      const auto* user = cast<Instruction>(use->getUser());
      if (isa<PHINode>(user) || user->getParent() != copy->getParent()) updater.RewriteUse(*use);
    }
  }

  void replaceLocalIds() {
    for (Instruction& instruction : make_early_inc_range(instructions(function_))) {
      if (const std::optional<unsigned> dimension = localIdDimension(instruction)) {
        const bool isAlwaysZero =
            plan_.options.group.largest[*dimension] == 1 && (*dimension != 0 || plan_.options.tile.columns == 1);
        instruction.replaceAllUsesWith(isAlwaysZero ? static_cast<Value*>(builder_.getInt32(0))
                                                    : function_->getArg(*dimension));
        instruction.eraseFromParent();
      }
    }
  }

  void dropNeedlessSaves() {
    for (const auto& [store, place] : saves_) {
      Value* value = store->getValueOperand();
      if (value->getType() != plan_.live.places()[place].type) value = cast<SExtInst>(value)->getOperand(0);
      if (value == alreadyIn_.lookup(place)) store->eraseFromParent();
    }
    for (BasicBlock& block : reverse(*function_)) {
      for (Instruction& instruction : make_early_inc_range(reverse(block))) {
        if (isInstructionTriviallyDead(&instruction)) instruction.eraseFromParent();
      }
    }
  }

  const Plan& plan_;
  Function* function_;
  BasicBlock* prologue_;
  IRBuilder<> builder_;
  SmallSetVector<BasicBlock*, 16> blocks_;
  ValueToValueMapTy copies_;
  DenseMap<const Instruction*, Value*> restored_;
  DenseMap<unsigned, Value*> alreadyIn_;  ///< By place.
  SmallVector<std::pair<StoreInst*, unsigned>> saves_;
  std::set<uint32_t> successors_;
};

FunctionType* regionType(LLVMContext& context, ArrayRef<Type*> sharedTypes) {
  Type* id = Type::getInt32Ty(context);
  Type* pointer = PointerType::get(context, 0);
  SmallVector<Type*> parameters{id, id, id, Type::getInt64Ty(context), pointer};
  append_range(parameters, sharedTypes);
  parameters.append(sharedTypes.size(), pointer);
  return FunctionType::get(Type::getVoidTy(context), parameters, false);
}

}  // namespace

Regions splitAtBarriers(Function& entry, Scratch& scratch, const SplitOptions& options) {
  Regions result;
  const SmallVector<CallInst*> barriers = barriersIn(entry);
  SmallVector<BasicBlock*> resumes;
  for (CallInst* barrier : barriers) {
    result.barrierSites.push_back(constantArgument(*barrier, 0));
    resumes.push_back(barrier->getParent()->splitBasicBlock(barrier->getNextNode()));
    // A copy of a meeting's result is a value like any other, and the result itself then crosses no other barrier.
    if (barrier->use_empty()) continue;
    auto* copy = new FreezeInst(PoisonValue::get(barrier->getType()), "", resumes.back()->begin());
    barrier->replaceAllUsesWith(copy);
    copy->setOperand(0, barrier);
  }

  std::optional<GroupShapes> group;
  if (!barriers.empty() && !options.schedulesItems) group.emplace(entry, options.distrustsMemory);
  if (!barriers.empty() && !(group && group->hasConvergentBarriers())) {
    result.stopsOffset = scratch.allocate(uint64_t{options.group.items()} * sizeof(uint32_t));
  }
  const LiveValues live(entry, resumes, group ? &group->shapes() : nullptr);
  Plan plan{.options = options, .scratch = scratch, .live = live, .result = result, .barriers = barriers};
  for (const auto [index, barrier] : enumerate(barriers)) plan.barrierEnding[barrier->getParent()] = index;
  for (const LiveValues::Place& place : live.places()) {
    const uint64_t bytes = entry.getDataLayout().getTypeAllocSize(storedType(place.type)) * scratch.slotCount();
    plan.positions.push_back(place.isShared ? result.sharedTypes.size() : scratch.allocate(bytes));
    if (place.isShared) result.sharedTypes.push_back(place.type);
  }
  plan.type = regionType(entry.getContext(), result.sharedTypes);

  result.regions.push_back(RegionBuilder(plan, entry).build(&entry.getEntryBlock(), std::nullopt));
  for (const auto [barrier, resume] : enumerate(resumes))
    result.regions.push_back(RegionBuilder(plan, entry).build(resume, barrier));
  return result;
}

}  // namespace clscope::compiler
