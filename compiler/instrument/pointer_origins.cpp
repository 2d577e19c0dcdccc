#include "compiler/instrument/pointer_origins.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace clscope::compiler {
namespace {

using namespace llvm;

ObjectSet only(ObjectId object) {
  ObjectSet objects;
  objects.set(object);
  return objects;
}

bool isProgramScope(const MemoryObject& object) {
  return object.kind == ObjectKind::ProgramVariable || object.kind == ObjectKind::Constant;
}

/// The pointer that `pointer` is computed from by arithmetic or a cast.
Value* baseOf(const Value* pointer) {
  if (isa<GEPOperator, AddrSpaceCastOperator, FreezeInst>(pointer)) return cast<User>(pointer)->getOperand(0);
  const auto* call = dyn_cast<CallInst>(pointer);
  const bool isCast = call != nullptr && call->getCalledOperand()->getName().starts_with("__to_");
  return isCast ? call->getArgOperand(0) : nullptr;
}

}  // namespace

std::vector<ObjectId> listOf(const ObjectSet& objects) {
  std::vector<ObjectId> list;
  for (const ObjectId object : objects) list.push_back(object);
  return list;
}

Value* Place::choose(Builder& builder, Value* otherwise, function_ref<Value*(ObjectId)> valueFor) const {
  Value* result = otherwise;
  for (const ObjectId candidate : candidates) {
    Value* value = valueFor(candidate);
    if (value == nullptr || value == result) continue;
    if (candidates.size() == 1) return value;
    Value* matches = candidate == kElsewhere ? builder.CreateICmpUGE(object, builder.getInt32(kFirstLocated))
                                             : builder.CreateICmpEQ(object, builder.getInt32(candidate));
    result = builder.CreateSelect(matches, value, result);
  }
  return result;
}

PointerOrigins::PointerOrigins(Emitter& emitter, const ObjectTable& objects) : emitter_(emitter), objects_(objects) {
  anywhere_.set(kNothing);
  anywhere_.set(kElsewhere);
  for (const auto [id, object] : enumerate(emitter.plan().objects)) {
    if ((object.isLocal() || isProgramScope(object)) && objects.startOf(id) != nullptr) anywhere_.set(id);
    const auto* table = dyn_cast_or_null<GlobalVariable>(objects.startOf(id));
    if (object.kind == ObjectKind::Constant && table != nullptr && table->hasInitializer())
      addTargets(*table->getInitializer(), contents_[id]);
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (Instruction& instruction : instructions(emitter.entry())) changed |= propagate(instruction);
  }
  for (Instruction& instruction : instructions(emitter.entry())) {
    auto* store = dyn_cast<StoreInst>(&instruction);
    if (store != nullptr && store->getValueOperand()->getType()->isPointerTy()) {
      transfers_.emplace_back(store, store->getPointerOperand());
    } else if (auto* copy = dyn_cast<MemTransferInst>(&instruction)) {
      transfers_.emplace_back(copy, copy->getRawDest());
    }
  }
}

void PointerOrigins::addTargets(const Constant& value, ObjectSet& targets) const {
  if (isa<GlobalValue>(value)) {
    targets.set(kNothing);
    targets.set(objects_.objectAt(&value).value_or(kElsewhere));
    return;
  }
  for (const Value* part : value.operand_values()) addTargets(*cast<Constant>(part), targets);
}

ObjectSet PointerOrigins::candidatesOf(const Value* pointer) const {
  if (const std::optional<ObjectId> object = objects_.objectAt(pointer)) return only(*object);
  if (isa<ConstantPointerNull, UndefValue>(pointer)) return only(kNothing);
  if (isa<PHINode, SelectInst, LoadInst>(pointer)) return candidates_.lookup(pointer);
  const Value* base = baseOf(pointer);
  if (base == nullptr) return anywhere_;
  ObjectSet candidates = candidatesOf(base);
  if (isa<CallInst>(pointer)) candidates.set(kNothing);
  return candidates;
}

bool PointerOrigins::propagate(Instruction& instruction) {
  const auto escapes = [&](const Value* pointer) {
    bool changed = false;
    for (const ObjectId object : candidatesOf(pointer)) {
      if (emitter_.plan().objects[object].kind == ObjectKind::Private) changed |= anywhere_.test_and_set(object);
    }
    return changed;
  };
  if (isa<PtrToIntInst>(instruction)) return escapes(instruction.getOperand(0));
  if (const auto* copy = dyn_cast<MemTransferInst>(&instruction)) {
    return addContents(copy->getRawDest(), contentsAt(copy->getRawSource()));
  }
  if (const auto* store = dyn_cast<StoreInst>(&instruction)) {
    const Value* value = store->getValueOperand();
    if (!value->getType()->isPointerTy()) return false;
    const bool changed = addContents(store->getPointerOperand(), candidatesOf(value));
    return escapes(value) || changed;
  }
  if (!instruction.getType()->isPointerTy() || !isa<PHINode, SelectInst, LoadInst>(instruction)) return false;

  ObjectSet found;
  if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
    found = contentsAt(load->getPointerOperand());
  } else {
    for (const Value* operand : instruction.operands()) {
      if (operand->getType()->isPointerTy()) found |= candidatesOf(operand);
    }
  }
  return candidates_[&instruction] |= found;
}

ObjectSet PointerOrigins::contentsAt(const Value* pointer) const {
  ObjectSet contents;
  for (const ObjectId object : candidatesOf(pointer)) {
    switch (emitter_.plan().objects[object].kind) {
      case ObjectKind::Private: contents |= contents_.lookup(object); break;
      case ObjectKind::Constant: {
        const ObjectSet targets = contents_.lookup(object);
        contents |= targets.empty() || targets.test(kElsewhere) ? anywhere_ : targets;
        break;
      }
      case ObjectKind::Nothing:
      case ObjectKind::Unset: contents.set(kNothing); break;
      default: contents |= anywhere_;
    }
  }
  return contents;
}

bool PointerOrigins::addContents(const Value* pointer, const ObjectSet& contents) {
  bool changed = false;
  for (const ObjectId object : candidatesOf(pointer)) {
    if (emitter_.plan().objects[object].kind == ObjectKind::Private) changed |= contents_[object] |= contents;
  }
  return changed;
}

Place PointerOrigins::locate(Value* pointer) {
  if (const auto found = places_.find(pointer); found != places_.end()) return found->second;
  Builder builder(objects_.firstAfterStarts());
  builder.SetCurrentDebugLocation({});
  if (auto* instruction = dyn_cast<Instruction>(pointer)) {
    builder.SetInsertPoint(instruction->getInsertionPointAfterDef().value_or(instruction->getIterator()));
    builder.SetCurrentDebugLocation(instruction->getDebugLoc());
  }
  const Place place = derive(pointer, builder);
  return places_[pointer] = place;
}

Place PointerOrigins::derive(Value* pointer, Builder& builder) {
  Place place{listOf(candidatesOf(pointer))};
  if (place.candidates.empty()) place.candidates = {kNothing};
  if (place.candidates.size() == 1) place.object = builder.getInt32(place.candidates[0]);

  if (objects_.objectAt(pointer) || isa<ConstantPointerNull, UndefValue>(pointer)) {
    place.offset = builder.getInt64(0);
  } else if (Value* base = baseOf(pointer)) {
    place = locate(base);
    if (auto* element = dyn_cast<GEPOperator>(pointer)) {
      Value* step = emitGEPOffset(&builder, emitter_.dataLayout(), element, /*NoAssumptions=*/true);
      place.offset = isZero(place.offset) ? step : builder.CreateAdd(place.offset, step);
    } else if (isa<CallInst>(pointer)) {
      // to_global and its like give null for a pointer into another space.
      Value* isNull = builder.CreateIsNull(pointer);
      if (place.candidates[0] != kNothing) place.candidates.insert(place.candidates.begin(), kNothing);
      place.object = builder.CreateSelect(isNull, builder.getInt32(kNothing), place.object);
      place.offset = builder.CreateSelect(isNull, builder.getInt64(0), place.offset);
    }
  } else if (auto* phi = dyn_cast<PHINode>(pointer)) {
    builder.SetInsertPoint(phi);
    if (place.object == nullptr) place.object = builder.CreatePHI(builder.getInt32Ty(), phi->getNumIncomingValues());
    place.offset = builder.CreatePHI(builder.getInt64Ty(), phi->getNumIncomingValues());
    pendingPhis_.push_back(phi);
  } else if (auto* select = dyn_cast<SelectInst>(pointer)) {
    const Place first = locate(select->getTrueValue());
    const Place second = locate(select->getFalseValue());
    if (place.object == nullptr) {
      place.object = builder.CreateSelect(select->getCondition(), first.object, second.object);
    }
    place.offset = builder.CreateSelect(select->getCondition(), first.offset, second.offset);
  } else {
    place = deriveFromAddress(pointer, builder, std::move(place));
  }
  return place;
}

Place PointerOrigins::deriveFromAddress(Value* pointer, Builder& builder, Place place) {
  Value* address = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
  if (place.object == nullptr) {
    Value* tag = builder.getInt32(kNothing);
    if (auto* load = dyn_cast<LoadInst>(pointer)) tag = loadTag(builder, locate(load->getPointerOperand()));
    Value* found = objectAtAddress(builder, address, place.candidates);
    if (!isZero(found)) tag = isZero(tag) ? found : builder.CreateSelect(builder.CreateIsNull(tag), found, tag);
    place.object = tag;
  }
  Value* start = place.choose(builder, builder.getInt64(0), [&](ObjectId object) -> Value* {
    Value* start = objects_.startOf(object);
    return start == nullptr ? nullptr : builder.CreatePtrToInt(start, builder.getInt64Ty());
  });
  place.offset = builder.CreateSub(address, start);
  return place;
}

Value* PointerOrigins::objectAtAddress(Builder& builder, Value* address, ArrayRef<ObjectId> candidates) {
  Value* object = builder.getInt32(kNothing);
  ObjectSet possible;
  if (is_contained(candidates, kElsewhere)) {
    object = builder.CreateTrunc(emitter_.callHook(builder, hook::kLocate, 0, address), builder.getInt32Ty());
    possible = anywhere_;
  }
  // A constant table of pointers has no tags.
  for (const ObjectId candidate : candidates) {
    if (isProgramScope(emitter_.plan().objects[candidate])) possible.set(candidate);
  }
  // The end of one variable may be the start of the next, which then wins.
  for (const CmpInst::Predicate predicate : {CmpInst::ICMP_EQ, CmpInst::ICMP_ULT}) {
    for (const ObjectId candidate : possible) {
      Value* start = objects_.startOf(candidate);
      if (start == nullptr) continue;
      Value* offset = builder.CreateSub(address, builder.CreatePtrToInt(start, builder.getInt64Ty()));
      Value* matches = builder.CreateICmp(predicate, offset, objects_.sizeOf(builder, candidate));
      object = builder.CreateSelect(matches, builder.getInt32(candidate), object);
    }
  }
  return object;
}

void PointerOrigins::completePhi(PHINode& phi) {
  const Place place = places_.at(&phi);
  for (unsigned edge = 0; edge < phi.getNumIncomingValues(); ++edge) {
    const Place incoming = locate(phi.getIncomingValue(edge));
    if (auto* object = dyn_cast<PHINode>(place.object)) {
      object->addIncoming(incoming.object, phi.getIncomingBlock(edge));
    }
    cast<PHINode>(place.offset)->addIncoming(incoming.offset, phi.getIncomingBlock(edge));
  }
}

PointerOrigins::TagRange PointerOrigins::tagsAt(Builder& builder, const Place& place, Value* size) {
  if (spareTag_ == nullptr) spareTag_ = emitter_.addScratch(builder.getInt64Ty());
  const auto isPrivate = [&](ObjectId object) { return emitter_.plan().objects[object].kind == ObjectKind::Private; };
  Value* limit = place.choose(builder, builder.getInt64(0), [&](ObjectId object) {
    return isPrivate(object) ? objects_.sizeOf(builder, object) : nullptr;
  });
  Value* start = place.choose(builder, spareTag_, [&](ObjectId object) -> Value* {
    if (!isPrivate(object)) return nullptr;
    AllocaInst*& tags = tags_[object];
    if (tags == nullptr) {
      tags = emitter_.addScratch(
          ArrayType::get(builder.getInt64Ty(), divideCeil(emitter_.plan().objects[object].size, 8)));
      Builder start(objects_.firstAfterStarts());
      markAsBookkeeping(*start.CreateMemSet(tags, start.getInt8(0), emitter_.plan().objects[object].size, Align(1)));
      pendingTags_.push_back(object);
    }
    return tags;
  });
  Value* isValid = both(builder, builder.CreateICmpULE(size, limit),
                        builder.CreateICmpULE(place.offset, builder.CreateSub(limit, size)));
  Value* inside = builder.CreatePtrAdd(start, place.offset);
  return {isValid == builder.getTrue() ? inside : builder.CreateSelect(isValid, inside, spareTag_), isValid};
}

Value* PointerOrigins::loadTag(Builder& builder, const Place& place) {
  const TagRange tags = tagsAt(builder, place, builder.getInt64(sizeof(void*)));
  if (isZero(tags.isValid)) return builder.getInt32(kNothing);
  LoadInst* tag = builder.CreateAlignedLoad(builder.getInt32Ty(), tags.address, Align(1));
  markAsBookkeeping(*tag);
  return builder.CreateSelect(tags.isValid, tag, builder.getInt32(kNothing));
}

void PointerOrigins::tagTransfer(Instruction& transfer, Value* destination) {
  const Place to = locate(destination);
  const Place value = locate(isa<StoreInst>(transfer) ? transfer.getOperand(0) : transfer.getOperand(1));
  Builder builder(&transfer);
  if (isa<StoreInst>(transfer)) {
    Value* address = tagsAt(builder, to, builder.getInt64(sizeof(void*))).address;
    markAsBookkeeping(*builder.CreateAlignedStore(value.object, address, Align(1)));
    return;
  }
  Value* none = builder.getInt64(0);
  Value* size = builder.CreateZExt(cast<MemTransferInst>(transfer).getLength(), builder.getInt64Ty());
  const TagRange target = tagsAt(builder, to, size);
  const TagRange source = tagsAt(builder, value, size);
  size = builder.CreateSelect(target.isValid, size, none);
  Value* cleared = builder.CreateSelect(source.isValid, none, size);
  Value* copied = builder.CreateSelect(source.isValid, size, none);
  if (!isZero(cleared)) markAsBookkeeping(*builder.CreateMemSet(target.address, builder.getInt8(0), cleared, Align(1)));
  if (!isZero(copied)) {
    markAsBookkeeping(*builder.CreateMemMove(target.address, Align(1), source.address, Align(1), copied));
  }
}

void PointerOrigins::finish() {
  while (!pendingPhis_.empty() || !pendingTags_.empty()) {
    if (!pendingPhis_.empty()) {
      completePhi(*pendingPhis_.pop_back_val());
      continue;
    }
    const ObjectId object = pendingTags_.pop_back_val();
    for (auto& [transfer, destination] : transfers_) {
      if (transfer == nullptr || !candidatesOf(destination).test(object)) continue;
      tagTransfer(*transfer, destination);
      transfer = nullptr;
    }
  }
}

}  // namespace clscope::compiler
