#include "compiler/instrument/shadow_memory.h"

#include "compiler/instrument/instrument.h"
#include "compiler/instrument/shadow_values.h"

namespace clscope::compiler {

using namespace llvm;

Value* ShadowMemory::isKept(Builder& builder, const Place& place) {
  return place.choose(builder, builder.getFalse(), [&](ObjectId id) {
    MemoryObject& object = plan_.objects[id];
    return object.canBeUnwritten() ? emitter_.isOn(builder, object.shadowSwitch) : nullptr;
  });
}

Value* ShadowMemory::addressOf(Builder& builder, const Place& place) {
  Value* start = place.choose(builder, Constant::getNullValue(builder.getPtrTy()), [&](ObjectId id) -> Value* {
    MemoryObject& object = plan_.objects[id];
    if (object.hasRegion()) return emitter_.launchValue(builder, builder.getPtrTy(), object.shadowField);
    if (object.isLocal()) return emitter_.groupValue(builder, builder.getPtrTy(), object.shadowField);
    return object.kind == ObjectKind::Private ? privateShadow(id) : nullptr;
  });
  return isZero(place.offset) ? start : builder.CreatePtrAdd(start, place.offset);
}

Value* ShadowMemory::load(Builder& builder, const Access& access, Type* type) {
  Value* isOn = isKept(builder, access.place);
  if (isZero(isOn)) return Constant::getNullValue(type);
  Builder inner(addConditionalBlock(builder, isOn));
  const bool isPixel = !isa<Constant>(access.size);
  LoadInst* written =
      inner.CreateAlignedLoad(isPixel ? inner.getInt8Ty() : type, addressOf(inner, access.place), alignmentOf(access));
  markAsBookkeeping(*written);
  Value* unwritten = inner.CreateNot(written);
  if (isPixel) unwritten = fillWith(inner, anyBitSet(inner, unwritten), type);
  return zeroUnlessFrom(inner.GetInsertBlock(), unwritten, builder.GetInsertBlock());
}

void ShadowMemory::store(Builder& builder, const MemoryOperation& operation) {
  const Access& access = operation.loaded();
  if (isa<CallInst>(operation.instruction)) {
    copy(builder, std::nullopt, access);
    return;
  }
  Value* isOn = operation.keepsOldBits() ? builder.getFalse() : isKept(builder, access.place);
  if (isZero(isOn)) return;
  Builder inner(addConditionalBlock(builder, isOn));
  Value* written = operation.storedShadow == nullptr
                       ? Constant::getAllOnesValue(shadowType(operation.storedValue()->getType()))
                       : inner.CreateNot(operation.storedShadow);
  markStore(*inner.CreateAlignedStore(written, addressOf(inner, access.place), alignmentOf(access)), access);
}

void ShadowMemory::copy(Builder& builder, const std::optional<Access>& source, const Access& target) {
  Value* isOn = isKept(builder, target.place);
  if (isZero(isOn)) return;
  Builder inner(addConditionalBlock(builder, isOn));
  Value* to = addressOf(inner, target.place);
  Value* hasShadow = source ? isKept(inner, source->place) : inner.getFalse();
  if (source && !isZero(hasShadow)) {
    Builder moving(addConditionalBlock(inner, hasShadow));
    markStore(*moving.CreateMemMove(to, alignmentOf(target), addressOf(moving, source->place), alignmentOf(*source),
                                    target.size),
              target);
    inner.SetInsertPoint(addConditionalBlock(inner, inner.CreateNot(hasShadow)));
  }
  markStore(*inner.CreateMemSet(to, inner.getInt8(UINT8_MAX), target.size, alignmentOf(target)), target);
}

void ShadowMemory::markStore(Instruction& write, const Access& access) const {
  markAsBookkeeping(write);
  if (any_of(access.place.candidates, [&](ObjectId object) { return plan_.objects[object].hasRegion(); })) {
    setFlag(write, kWrittenShadowTag);
  }
}

/// Enough for the vectoriser, and too little for an instruction that faults on less.
Align ShadowMemory::alignmentOf(const Access& access) const {
  return Align(std::min<uint32_t>(plan_.sites[access.site].alignment, 8));
}

AllocaInst* ShadowMemory::privateShadow(ObjectId id) {
  AllocaInst*& shadow = privateShadows_[id];
  if (shadow != nullptr) return shadow;
  auto* variable = cast<AllocaInst>(objects_.startOf(id));
  Type* bytes = ArrayType::get(Type::getInt8Ty(variable->getContext()), plan_.objects[id].size);
  shadow = emitter_.addScratch(variable->isArrayAllocation() ? bytes : shadowType(variable->getAllocatedType()));
  shadow->setAlignment(variable->getAlign());
  if (emitter_.kernel().options.debuggable) {
    MDNode* pair = MDNode::getDistinct(variable->getContext(), {});
    for (AllocaInst* each : {variable, shadow}) each->setMetadata(kShadowPairTag, pair);
  }
  return shadow;
}

void ShadowMemory::startWrittenExcept(const ObjectSet& declared) {
  for (const auto& [object, shadow] : privateShadows_) {
    if (declared.test(object)) continue;
    Builder builder(objects_.firstAfterStarts());
    markAsBookkeeping(
        *builder.CreateMemSet(shadow, builder.getInt8(UINT8_MAX), plan_.objects[object].size, shadow->getAlign()));
  }
}

}  // namespace clscope::compiler
