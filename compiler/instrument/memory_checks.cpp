#include "compiler/instrument/memory_checks.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>

#include "compiler/builtins/builtins.h"
#include "compiler/calls.h"
#include "compiler/instrument/shadow_memory.h"
#include "compiler/instrument/shadow_values.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

/// Moves the builder's instruction into a block of its own, and gives the blocks before and after it.
std::pair<BasicBlock*, BasicBlock*> isolate(Builder& builder) {
  Instruction* instruction = &*builder.GetInsertPoint();
  BasicBlock* before = instruction->getParent();
  BasicBlock* own = before->splitBasicBlock(instruction);
  builder.SetInsertPoint(instruction);
  return {before, own->splitBasicBlock(instruction->getNextNode())};
}

class MemoryChecker {
 public:
  MemoryChecker(Emitter& emitter, const ObjectTable& objects)
      : emitter_(emitter), plan_(emitter.plan()), objects_(objects), shadows_(emitter, objects) {}

  void run(MutableArrayRef<MemoryOperation> operations) {
    ObjectSet declared;
    for (MemoryOperation& operation : operations) {
      if (operation.readsUnset) {
        if (operation.target) declared.set(operation.target->place.candidates[0]);
        zeroUnset(operation);
      } else if (calls(*operation.instruction, kAsyncCopy)) {
        checkAsyncCopy(*operation.instruction, operation.accesses());
      } else if (isa<MemIntrinsic>(operation.instruction)) {
        checkBlock(operation);
      } else {
        checkValue(operation);
      }
    }
    shadows_.startWrittenExcept(declared);
  }

 private:
  /// Unwritten memory holds zeros, so that a wrong kernel does the same in every engine.
  void zeroUnset(const MemoryOperation& operation) {
    Instruction* instruction = operation.instruction;
    if (const std::optional<Access>& target = operation.target) {
      Builder builder(instruction);
      Builder reset(addConditionalBlock(builder, shadows_.isKept(builder, target->place)));
      Value* zero = builder.getInt8(0);
      const MaybeAlign alignment = cast<MemIntrinsic>(instruction)->getDestAlign();
      reset.CreateMemSet(instruction->getOperand(0), zero, target->size, alignment)->setNoSanitizeMetadata();
      markAsBookkeeping(*reset.CreateMemSet(shadows_.addressOf(reset, target->place), zero, target->size, alignment));
    } else {
      instruction->replaceAllUsesWith(Constant::getNullValue(instruction->getType()));
    }
    instruction->eraseFromParent();
  }

  /// For a load, a store, an atomic, a pixel or a lone subscript.
  void checkValue(MemoryOperation& operation) {
    Instruction* instruction = operation.instruction;
    const Access& access = operation.loaded();
    const bool isMarker = isa<CallInst>(instruction);
    Builder builder(instruction);
    BasicBlock* join = guard(builder, access);

    Value* loadedShadow =
        operation.loadedShadow == nullptr ? nullptr : shadows_.load(builder, access, operation.loadedShadow->getType());
    if (operation.target) shadows_.store(builder, operation);

    BasicBlock* last = builder.GetInsertBlock();
    if (loadedShadow != nullptr) {
      operation.loadedShadow->replaceAllUsesWith(join == nullptr ? loadedShadow
                                                                 : zeroUnlessFrom(last, loadedShadow, join));
      operation.loadedShadow->eraseFromParent();
    }
    if (join != nullptr && !instruction->getType()->isVoidTy()) {
      PHINode* result = zeroUnlessFrom(last, instruction, join);
      instruction->replaceAllUsesWith(result);
      result->setIncomingValueForBlock(last, instruction);
    }
    // A compare-and-swap is logged once it is known whether it swapped.
    if (isa<AtomicCmpXchgInst>(instruction)) builder.SetInsertPoint(instruction->getNextNode());
    log(builder, access, [&](Builder& inner) { return loggedValue(inner, operation); });
    if (!isMarker) return;
    if (!instruction->getType()->isVoidTy()) instruction->replaceAllUsesWith(instruction->getOperand(0));
    instruction->eraseFromParent();
  }

  /// For a struct's copy, or a fill.
  void checkBlock(const MemoryOperation& operation) {
    auto* instruction = cast<MemIntrinsic>(operation.instruction);
    Builder builder(instruction);
    Value* hasFailed = nullptr;
    if (const std::optional<Access>& source = operation.source) {
      // The source is tested first, so that it is reported first.
      builder.SetInsertPoint(builder.Insert(new FreezeInst(builder.getTrue())));
      Instruction* passed = &*builder.GetInsertPoint();
      BasicBlock* join = guard(builder, *source);
      log(builder, *source, [](Builder& inner) { return inner.getInt64(0); });
      Value* isRead = join == nullptr ? nullptr : zeroUnlessFrom(builder.GetInsertBlock(), builder.getTrue(), join);
      passed->eraseFromParent();
      builder.SetInsertPoint(instruction);
      if (isRead != nullptr) hasFailed = builder.CreateNot(isRead);
    }
    if (!operation.target) return;
    const Access& target = *operation.target;
    guard(builder, target);
    if (hasFailed != nullptr) {
      const auto [before, after] = isolate(builder);
      Builder failed(BasicBlock::Create(builder.getContext(), "", before->getParent(), after));
      failed.SetCurrentDebugLocation(instruction->getDebugLoc());
      failed.SetInsertPoint(failed.CreateBr(after));
      Builder(before->getTerminator()).CreateCondBr(hasFailed, failed.GetInsertBlock(), instruction->getParent());
      before->back().eraseFromParent();
      failed.CreateMemSet(instruction->getRawDest(), failed.getInt8(0), target.size, Align(1));
      shadows_.copy(failed, std::nullopt, target);
    }
    shadows_.copy(builder, operation.source, target);
    const bool isCopy = isa<MemTransferInst>(instruction);
    if (!isCopy) builder.SetInsertPoint(instruction->getNextNode());
    log(builder, target, [&](Builder&) { return instruction->getArgOperand(isCopy ? 1 : 0); });
  }

  void checkAsyncCopy(Instruction& copy, ArrayRef<const Access*> sides) {
    constexpr unsigned kWords = sizeof(hook::AsyncCopyCall) / sizeof(uint64_t);
    const Access& from = *sides.front();
    const Access& to = *sides.back();
    Builder outer(&copy);
    BasicBlock* before = copy.getParent();
    Builder builder(addConditionalBlock(outer, emitter_.isOn(outer, plan_.sites[from.site].checkSwitch)));
    Type* word = builder.getInt64Ty();
    Value* event = builder.CreatePtrToInt(copy.getOperand(kAsyncEvent), word);
    const std::array<Value*, kWords> fields{from.place.object,
                                            from.place.offset,
                                            copy.getOperand(kAsyncFromStride),
                                            to.place.object,
                                            to.place.offset,
                                            copy.getOperand(kAsyncToStride),
                                            copy.getOperand(kAsyncCount),
                                            to.size,
                                            event};
    Value* call = emitter_.addScratch(ArrayType::get(word, kWords));
    const auto field = [&](unsigned index) { return builder.CreateConstGEP1_32(word, call, index); };
    for (const auto [index, value] : enumerate(fields)) {
      builder.CreateStore(builder.CreateZExt(value, word), field(index))->setNoSanitizeMetadata();
    }
    PHINode* count = zeroUnlessFrom(builder.GetInsertBlock(),
                                    emitter_.callHook(builder, hook::kAsyncCopy, from.site, call), copy.getParent());
    count->setIncomingValueForBlock(before, copy.getOperand(kAsyncCount));
    copy.setOperand(kAsyncCount, count);

    // A copy that nobody watches needs no event of its own.
    LoadInst* given = builder.CreateLoad(copy.getType(), field(kWords - 1));
    given->setNoSanitizeMetadata();
    PHINode* result = zeroUnlessFrom(builder.GetInsertBlock(), given, copy.getParent());
    copy.replaceAllUsesWith(result);
    result->setIncomingValueForBlock(before, copy.getOperand(kAsyncEvent));
  }

  /// Makes the builder's instruction, and what the builder adds, run only if the access is allowed. Gives the block
  /// where both ways meet again, or null if there is no need for a test.
  BasicBlock* guard(Builder& builder, const Access& access) {
    if (access.isSafe) return nullptr;
    const auto [before, join] = isolate(builder);
    BasicBlock* allowed = builder.GetInsertBlock();
    Function* entry = before->getParent();
    Builder test(BasicBlock::Create(builder.getContext(), "", entry, allowed));
    Builder doubt(BasicBlock::Create(builder.getContext(), "", entry, allowed));
    Builder start(before->getTerminator());
    for (Builder* each : {&test, &doubt, &start}) each->SetCurrentDebugLocation(builder.getCurrentDebugLocation());

    Value* isNeeded = emitter_.isOn(start, plan_.sites[access.site].checkSwitch);
    start.CreateCondBr(isNeeded, test.GetInsertBlock(), allowed);
    before->back().eraseFromParent();
    test.CreateCondBr(isInside(test, access), allowed, doubt.GetInsertBlock(),
                      MDBuilder(builder.getContext()).createLikelyBranchWeights());

    SmallVector<Value*> arguments{access.place.object, access.place.offset, access.size};
    for (unsigned i = 0; i < kMaxSubscripts; ++i) {
      arguments.push_back(i < access.subscripts.size() ? &*access.subscripts[i].index : doubt.getInt64(0));
    }
    Value* answer = doubt.CreateIsNotNull(emitter_.callHook(doubt, hook::kDoubtfulAccess, access.site, arguments));
    doubt.CreateCondBr(doubt.CreateAnd(emitter_.isOn(doubt, plan_.askSwitch), answer), allowed, join);
    return join;
  }

  Value* isInside(Builder& builder, const Access& access) {
    const Site& site = plan_.sites[access.site];
    Value* inside = builder.getTrue();
    for (const Subscript& subscript : access.subscripts) {
      inside = both(builder, inside, builder.CreateICmpULT(subscript.index, subscript.bound));
    }
    if (site.kind == SiteKind::Subscript) return inside;

    Value* zero = builder.getInt64(0);
    Value* limit = access.place.choose(builder, zero, [&](ObjectId object) { return limitOf(builder, object, site); });
    Value* start = access.place.choose(builder, zero, [&](ObjectId id) {
      MemoryObject& object = plan_.objects[id];
      return object.kind == ObjectKind::Buffer ? emitter_.launchValue(builder, zero->getType(), object.startField)
                                               : nullptr;
    });
    Value* position = isZero(start) ? &*access.place.offset : builder.CreateAdd(access.place.offset, start);
    Value* end = builder.CreateSub(limit, builder.CreateSub(access.size, builder.getInt64(1)));
    end = builder.CreateSelect(builder.CreateICmpULE(access.size, limit), end, zero);
    inside = both(builder, inside, builder.CreateICmpULT(position, end));
    if (!site.mayBeMisaligned) return inside;
    return both(builder, inside, builder.CreateIsNull(builder.CreateAnd(access.place.offset, site.alignment - 1)));
  }

  Value* limitOf(Builder& builder, ObjectId id, const Site& site) {
    MemoryObject& object = plan_.objects[id];
    if (!object.hasRegion()) {
      return object.kind == ObjectKind::Constant && site.writes() ? nullptr : objects_.sizeOf(builder, id);
    }
    const auto limit = [&](uint32_t& field) { return emitter_.launchValue(builder, builder.getInt64Ty(), field); };
    if (site.kind != SiteKind::Update) return limit(site.writes() ? object.writeLimitField : object.readLimitField);
    return builder.CreateBinaryIntrinsic(Intrinsic::umin, limit(object.readLimitField), limit(object.writeLimitField));
  }

  void log(Builder& builder, const Access& access, function_ref<Value*(Builder&)> valueOf) {
    Value* isOn = access.place.choose(builder, builder.getFalse(), [&](ObjectId id) {
      MemoryObject& object = plan_.objects[id];
      uint32_t& field = plan_.sites[access.site].isReadOfUpdate() ? object.updateLogSwitch : object.logSwitch;
      return object.isShared() ? emitter_.isOn(builder, field) : nullptr;
    });
    if (isZero(isOn)) return;
    Builder inner(addConditionalBlock(builder, isOn));
    Value* value = valueOf(inner);
    emitter_.callHook(inner, value->getType()->isPointerTy() ? hook::kLogBytes : hook::kLog, access.site,
                      {access.place.object, access.place.offset, access.size, value});
  }

  /// An integer, or the address of a value too large for one.
  Value* loggedValue(Builder& builder, const MemoryOperation& operation) {
    Instruction* instruction = operation.instruction;
    if (isa<AtomicCmpXchgInst>(instruction)) return builder.CreateExtractValue(instruction, 1);
    Value* value = operation.storedValue();
    if (value == nullptr) return builder.getInt64(0);
    if (value->getType()->isPointerTy()) return builder.CreatePtrToInt(value, builder.getInt64Ty());
    if (isa<CallInst>(instruction)) return hashOfColour(builder, value);
    const uint64_t bits = emitter_.dataLayout().getTypeSizeInBits(value->getType());
    if (bits <= 64) return builder.CreateBitCast(value, builder.getIntNTy(bits));
    Value* copy = emitter_.addScratch(value->getType());
    builder.CreateStore(value, copy)->setNoSanitizeMetadata();
    return copy;
  }

  /// A pixel may be smaller than its colour, so every byte of the result depends on all of the colour.
  static Value* hashOfColour(Builder& builder, Value* colour) {
    constexpr uint64_t kMixer = 0x9e3779b97f4a7c15;
    auto* lanes = cast<FixedVectorType>(shadowType(colour->getType()));
    Value* hash = builder.getInt64(0);
    for (unsigned lane = 0; lane < lanes->getNumElements(); ++lane) {
      Value* bits = builder.CreateExtractElement(builder.CreateBitCast(colour, lanes), lane);
      hash = builder.CreateMul(builder.CreateXor(hash, builder.CreateZExt(bits, hash->getType())),
                               builder.getInt64(kMixer));
    }
    return builder.CreateXor(hash, builder.CreateLShr(hash, 32));
  }

  Emitter& emitter_;
  CheckPlan& plan_;
  const ObjectTable& objects_;
  ShadowMemory shadows_;
};

}  // namespace

void checkMemory(Emitter& emitter, const ObjectTable& objects, MutableArrayRef<MemoryOperation> operations) {
  MemoryChecker(emitter, objects).run(operations);
}

}  // namespace clscope::compiler
