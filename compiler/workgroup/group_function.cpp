#include "compiler/workgroup/group_function.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/calls.h"
#include "compiler/prepare/abi_values.h"
#include "compiler/prepare/inlining.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

enum Parameter : unsigned { LaunchBlock, GroupBlock, LocalMemory, ScratchMemory, LocalId, Region, MeetingMask };

Function& declareGroupFunction(const Function& firstRegion) {
  LLVMContext& context = firstRegion.getContext();
  Type* constant = pointerInto(context, AddressSpace::Constant);
  Type* plain = pointerInto(context, AddressSpace::Private);
  Type* word = Type::getInt32Ty(context);
  auto* type = FunctionType::get(
      word,
      {constant, constant, pointerInto(context, AddressSpace::Local), plain, plain, word, Type::getInt64Ty(context)},
      false);
  Function* function = Function::Create(type, GlobalValue::ExternalLinkage, kGroupFunction,
                                        const_cast<Module*>(firstRegion.getParent()));
  function->addFnAttrs(AttrBuilder(context, firstRegion.getAttributes().getFnAttrs()));
  for (const unsigned block : {LaunchBlock, GroupBlock, LocalMemory, ScratchMemory}) {
    function->addParamAttr(block, Attribute::getWithAlignment(context, Align(kBlockAlignment)));
  }
  return *function;
}

void emitReturn(IRBuilder<>& builder, abi::GroupEnd end) {
  builder.CreateRet(builder.getInt32(static_cast<uint32_t>(end)));
}

/// One thread runs the whole group, so nothing can come between a load and a store of local memory.
void makeLocalAtomicsPlain(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (!isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) continue;
    const Value* object = getUnderlyingObject(instruction.getOperand(0), 0);
    if (object->getType() != pointerInto(function.getContext(), AddressSpace::Local)) continue;
    if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
      lowerAtomicRMWInst(update);
    } else {
      lowerAtomicCmpXchgInst(cast<AtomicCmpXchgInst>(&instruction));
    }
  }
}

/// Inlines the regions, and replaces what is left of abi.h's symbols.
Function& finish(Function& function) {
  Module& module = *function.getParent();
  inlineCalls(function, [](const Function& callee) { return !callee.hasFnAttribute(Attribute::NoInline); });
  for (Function& other : module) {
    if (&other != &function && !other.hasFnAttribute(Attribute::NoInline)) other.deleteBody();
  }
  for (CallInst* call : callsTo(function, abi::kSharedInVector)) {
    call->replaceAllUsesWith(ConstantInt::getFalse(call->getType()));
    call->eraseFromParent();
  }
  const auto abandons = callsTo(function, abi::kAbandon);
  for (CallInst* call : reverse(abandons)) {
    BasicBlock* block = call->getParent();
    changeToUnreachable(call);
    block->getTerminator()->eraseFromParent();
    IRBuilder<> builder(block);
    emitReturn(builder, abi::GroupEnd::Abandoned);
  }
  removeUnreachableBlocks(function);
  makeLocalAtomicsPlain(function);

  for (const auto [parameter, name] :
       enumerate(std::array{abi::kLaunchBlock, abi::kGroupBlock, abi::kLocalMemory, Scratch::kSymbol})) {
    GlobalVariable* block = module.getNamedGlobal(name);
    if (block == nullptr) continue;
    convertUsersOfConstantsToInstructions({block});
    block->replaceAllUsesWith(function.getArg(parameter));
  }
  return function;
}

class GroupFunctionBuilder {
 public:
  GroupFunctionBuilder(const Regions& regions, const Scratch& scratch, const GroupShape& group, Tile tile)
      : regions_(regions),
        scratch_(scratch),
        group_(group),
        tile_(tile),
        function_(declareGroupFunction(*regions.regions.front().function)),
        builder_(newBlock()),
        next_(builder_.CreateAlloca(builder_.getInt32Ty())) {
    for (Type* type : regions.sharedTypes) shared_.push_back(builder_.CreateAlloca(type));
    for (size_t i = 0; i < regions.regions.size(); ++i) starts_.push_back(newBlock());
  }

  Function& build() {
    builder_.CreateBr(starts_.front());
    finished_ = newExit(abi::GroupEnd::Finished);
    for (const auto [region, start] : zip(regions_.regions, starts_)) {
      builder_.SetInsertPoint(start);
      runForAllItems(*region.function);
      continueAfter(region);
    }
    return finish(function_);
  }

 private:
  BasicBlock* newBlock() { return BasicBlock::Create(function_.getContext(), "", &function_); }

  BasicBlock* newExit(abi::GroupEnd end) {
    IRBuilder<> builder(newBlock());
    emitReturn(builder, end);
    return builder.GetInsertBlock();
  }

  BasicBlock* startOf(uint32_t region) const { return region == abi::kReturned ? finished_ : starts_[region]; }

  void loopOver(unsigned dimension, unsigned step, function_ref<void(Value*)> body) {
    if (group_.largest[dimension] <= step) return body(builder_.getInt32(0));
    Value* size = group_.emitSize(builder_, dimension);
    BasicBlock* before = builder_.GetInsertBlock();
    BasicBlock* loop = newBlock();
    builder_.CreateBr(loop);
    builder_.SetInsertPoint(loop);
    PHINode* id = builder_.CreatePHI(builder_.getInt32Ty(), 2);
    body(id);
    Value* next = builder_.CreateAdd(id, builder_.getInt32(step), "", /*HasNUW=*/true, /*HasNSW=*/true);
    id->addIncoming(builder_.getInt32(0), before);
    id->addIncoming(next, builder_.GetInsertBlock());
    BasicBlock* after = newBlock();
    builder_.CreateCondBr(builder_.CreateICmpULT(next, size), loop, after);
    builder_.SetInsertPoint(after);
  }

  void runForAllItems(Function& region) {
    SmallVector<Value*> arguments(Regions::FirstShared, builder_.getInt64(0));
    arguments[Regions::NextRegion] = next_;
    for (AllocaInst* variable : shared_)
      arguments.push_back(builder_.CreateLoad(variable->getAllocatedType(), variable));
    append_range(arguments, shared_);
    loopOver(2, 1, [&](Value* z) {
      loopOver(1, tile_.rows, [&](Value* y) {
        loopOver(0, tile_.columns, [&](Value* x) {
          copy(std::array{x, y, z}, arguments.begin());
          builder_.CreateCall(&region, arguments);
        });
      });
    });
  }

  void continueAfter(const Regions::Region& region) {
    if (region.successors.size() <= 1) {
      builder_.CreateBr(startOf(region.successors.empty() ? abi::kReturned : region.successors.front()));
      return;
    }
    Value* address = next_;
    if (regions_.stopsOffset) {
      address = scratch_.addressAt(*regions_.stopsOffset);
      leaveUnlessAllAgree(address);
    }
    SwitchInst* choice =
        builder_.CreateSwitch(builder_.CreateLoad(builder_.getInt32Ty(), address), startOf(region.successors.front()));
    for (const uint32_t next : drop_begin(region.successors)) choice->addCase(builder_.getInt32(next), startOf(next));
  }

  /// An array equals itself moved by one element only if all its elements are the same.
  void leaveUnlessAllAgree(Value* stops) {
    Value* others = builder_.CreateSub(group_.emitItemCount(builder_), builder_.getInt32(1));
    Value* bytes =
        builder_.CreateZExt(builder_.CreateMul(others, builder_.getInt32(sizeof(uint32_t))), builder_.getInt64Ty());
    Value* differ = emitCall(builder_, "memcmp", builder_.getInt32Ty(),
                             {stops, builder_.CreateConstGEP1_32(builder_.getInt32Ty(), stops, 1), bytes});
    BasicBlock* agreed = newBlock();
    builder_.CreateCondBr(builder_.CreateIsNull(differ), agreed, newExit(abi::GroupEnd::Diverged));
    builder_.SetInsertPoint(agreed);
  }

  const Regions& regions_;
  const Scratch& scratch_;
  const GroupShape& group_;
  Tile tile_;
  Function& function_;
  IRBuilder<> builder_;
  AllocaInst* next_;
  SmallVector<AllocaInst*> shared_;
  SmallVector<BasicBlock*> starts_;
  BasicBlock* finished_ = nullptr;
};

}  // namespace

void declareBlockSizes(Function& function, const KernelLayout& layout) {
  function.addDereferenceableParamAttr(LaunchBlock, layout.launchBytes);
  function.addDereferenceableParamAttr(GroupBlock, layout.groupBytes);
}

Function& buildGroupFunction(const Regions& regions, const Scratch& scratch, const GroupShape& group, Tile tile) {
  return GroupFunctionBuilder(regions, scratch, group, tile).build();
}

Function& buildStepFunction(const Regions& regions) {
  Function& function = declareGroupFunction(*regions.regions.front().function);
  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
  SmallVector<Value*> arguments;
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    arguments.push_back(builder.CreateLoad(
        builder.getInt32Ty(), builder.CreateConstGEP1_32(builder.getInt32Ty(), function.getArg(LocalId), dimension)));
  }
  arguments.append({function.getArg(MeetingMask), ConstantPointerNull::get(builder.getPtrTy())});
  SwitchInst* choice = nullptr;
  for (const auto [index, region] : enumerate(regions.regions)) {
    BasicBlock* start = BasicBlock::Create(function.getContext(), "", &function);
    if (choice == nullptr) choice = builder.CreateSwitch(function.getArg(Region), start);
    choice->addCase(builder.getInt32(index), start);
    builder.SetInsertPoint(start);
    builder.CreateCall(region.function, arguments);
    emitReturn(builder, abi::GroupEnd::Finished);
  }
  return finish(function);
}

}  // namespace clscope::compiler
