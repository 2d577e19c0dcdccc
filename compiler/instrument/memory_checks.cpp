#include "compiler/instrument/memory_checks.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>

#include <map>

#include "compiler/builtins/builtins.h"
#include "compiler/instrument/instrument.h"
#include "compiler/instrument/shadow_values.h"
#include "compiler/instrument/simplify.h"
#include "compiler/prepare/inlining.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

/// Gives a phi at the start of `join` that is `value` after `taken`, and zero after any other block.
PHINode* zeroUnlessFrom(BasicBlock* taken, Value* value, BasicBlock* join) {
  PHINode* phi = PHINode::Create(value->getType(), 2, "", join->begin());
  for (BasicBlock* before : predecessors(join)) {
    phi->addIncoming(before == taken ? value : Constant::getNullValue(value->getType()), before);
  }
  return phi;
}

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
      : emitter_(emitter), plan_(emitter.plan()), objects_(objects) {}

  void run(MutableArrayRef<MemoryOperation> operations) {
    for (const MemoryOperation& operation : operations) {
      if (operation.readsUnset && operation.target) declared_.set(operation.target->place.candidates[0]);
    }
    for (MemoryOperation& operation : operations) {
      if (operation.readsUnset) {
        zeroUnset(operation);
      } else if (calls(*operation.instruction, kAsyncCopy)) {
        checkAsyncCopy(*operation.instruction, operation.accesses());
      } else if (isa<MemIntrinsic>(operation.instruction)) {
        checkBlock(operation);
      } else {
        checkValue(operation);
      }
    }
    for (const auto& [object, shadow] : privateShadows_) {
      if (declared_.test(object)) continue;
      Builder builder(objects_.firstAfterStarts());
      markAsBookkeeping(
          *builder.CreateMemSet(shadow, builder.getInt8(UINT8_MAX), plan_.objects[object].size, Align(1)));
    }
  }

 private:
  /// Unwritten memory holds zeros, so that a wrong kernel does the same in every engine.
  void zeroUnset(const MemoryOperation& operation) {
    Instruction* instruction = operation.instruction;
    if (const std::optional<Access>& target = operation.target) {
      Builder builder(instruction);
      Builder reset(addConditionalBlock(builder, isShadowed(builder, target->place)));
      Value* zero = builder.getInt8(0);
      reset.CreateMemSet(instruction->getOperand(0), zero, target->size, Align(1))->setNoSanitizeMetadata();
      markAsBookkeeping(*reset.CreateMemSet(shadowAt(reset, target->place), zero, target->size, Align(1)));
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
        operation.loadedShadow == nullptr ? nullptr : loadShadow(builder, access, operation.loadedShadow->getType());
    if (operation.target) storeShadow(builder, operation);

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
      copyShadow(failed, std::nullopt, target);
    }
    copyShadow(builder, operation.source, target);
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

  Value* isShadowed(Builder& builder, const Place& place) {
    return place.choose(builder, builder.getFalse(), [&](ObjectId id) {
      MemoryObject& object = plan_.objects[id];
      return object.canBeUnwritten() ? emitter_.isOn(builder, object.shadowSwitch) : nullptr;
    });
  }

  Value* shadowAt(Builder& builder, const Place& place) {
    Value* start = place.choose(builder, Constant::getNullValue(builder.getPtrTy()), [&](ObjectId id) -> Value* {
      MemoryObject& object = plan_.objects[id];
      if (object.hasRegion()) return emitter_.launchValue(builder, builder.getPtrTy(), object.shadowField);
      if (object.isLocal()) return emitter_.groupValue(builder, builder.getPtrTy(), object.shadowField);
      if (object.kind != ObjectKind::Private) return nullptr;
      AllocaInst*& shadow = privateShadows_[id];
      if (shadow == nullptr) {
        auto* variable = cast<AllocaInst>(objects_.startOf(id));
        shadow = emitter_.addScratch(variable->isArrayAllocation() ? ArrayType::get(builder.getInt8Ty(), object.size)
                                                                   : shadowType(variable->getAllocatedType()));
        shadow->setAlignment(variable->getAlign());
        if (emitter_.kernel().options.debuggable) {
          MDNode* pair = MDNode::getDistinct(variable->getContext(), {});
          for (AllocaInst* each : {variable, shadow}) each->setMetadata(kShadowPairTag, pair);
        }
      }
      return shadow;
    });
    return isZero(place.offset) ? start : builder.CreatePtrAdd(start, place.offset);
  }

  Value* loadShadow(Builder& builder, const Access& access, Type* type) {
    Value* isOn = isShadowed(builder, access.place);
    if (isZero(isOn)) return Constant::getNullValue(type);
    Builder inner(addConditionalBlock(builder, isOn));
    const bool isPixel = !isa<Constant>(access.size);
    LoadInst* written = inner.CreateAlignedLoad(isPixel ? inner.getInt8Ty() : type, shadowAt(inner, access.place),
                                                shadowAlignment(access));
    markAsBookkeeping(*written);
    Value* unwritten = inner.CreateNot(written);
    if (isPixel) unwritten = fillWith(inner, anyBitSet(inner, unwritten), type);
    return zeroUnlessFrom(inner.GetInsertBlock(), unwritten, builder.GetInsertBlock());
  }

  void storeShadow(Builder& builder, const MemoryOperation& operation) {
    const Access& access = operation.loaded();
    if (isa<CallInst>(operation.instruction)) {
      copyShadow(builder, std::nullopt, access);
      return;
    }
    Value* isOn = operation.keepsOldBits() ? builder.getFalse() : isShadowed(builder, access.place);
    if (isZero(isOn)) return;
    Builder inner(addConditionalBlock(builder, isOn));
    Value* written = operation.storedShadow == nullptr
                         ? Constant::getAllOnesValue(shadowType(operation.storedValue()->getType()))
                         : inner.CreateNot(operation.storedShadow);
    markShadowStore(*inner.CreateAlignedStore(written, shadowAt(inner, access.place), shadowAlignment(access)), access);
  }

  /// Without a source, or where that has no shadow, the target becomes written.
  void copyShadow(Builder& builder, const std::optional<Access>& source, const Access& target) {
    Value* isOn = isShadowed(builder, target.place);
    if (isZero(isOn)) return;
    Builder inner(addConditionalBlock(builder, isOn));
    Value* to = shadowAt(inner, target.place);
    Value* hasShadow = source ? isShadowed(inner, source->place) : inner.getFalse();
    if (source && !isZero(hasShadow)) {
      Builder copy(addConditionalBlock(inner, hasShadow));
      markShadowStore(*copy.CreateMemMove(to, Align(1), shadowAt(copy, source->place), Align(1), target.size), target);
      inner.SetInsertPoint(addConditionalBlock(inner, inner.CreateNot(hasShadow)));
    }
    markShadowStore(*inner.CreateMemSet(to, inner.getInt8(UINT8_MAX), target.size, Align(1)), target);
  }

  void markShadowStore(Instruction& store, const Access& access) const {
    markAsBookkeeping(store);
    if (any_of(access.place.candidates, [&](ObjectId object) { return plan_.objects[object].hasRegion(); })) {
      store.setMetadata("clscope.written", MDNode::get(store.getContext(), {}));
    }
  }

  /// Enough for the vectoriser, and too little for an instruction that faults on less.
  Align shadowAlignment(const Access& access) const {
    return Align(std::min<uint32_t>(plan_.sites[access.site].alignment, 8));
  }

  void log(Builder& builder, const Access& access, function_ref<Value*(Builder&)> valueOf) {
    Value* isOn = access.place.choose(builder, builder.getFalse(), [&](ObjectId id) {
      MemoryObject& object = plan_.objects[id];
      return object.isShared() ? emitter_.isOn(builder, object.logSwitch) : nullptr;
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
  std::map<ObjectId, AllocaInst*> privateShadows_;
  ObjectSet declared_;
};

}  // namespace

void checkMemory(Emitter& emitter, const ObjectTable& objects, MutableArrayRef<MemoryOperation> operations) {
  MemoryChecker(emitter, objects).run(operations);
}

}  // namespace clscope::compiler
