#include "compiler/instrument/value_flow.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

void addAll(std::vector<ObjectId>& list, ObjectSet objects) {
  for (const ObjectId object : list) objects.set(object);
  list = listOf(objects);
}

}  // namespace

ValueFlow::ValueFlow(Emitter& emitter, ArrayRef<MemoryOperation> operations) : plan_(emitter.plan()) {
  for (const MemoryOperation& operation : operations) {
    if (operation.instruction->getType()->isVoidTy() || operation.isCopy()) continue;
    spread(operation.instruction, variablesAmong(operation.loaded().place.candidates));
  }
  for (const MemoryOperation& operation : operations) {
    if (operation.target && !operation.readsUnset) noteStore(operation, *operation.target);
  }
  for (const MemoryOperation& operation : operations) {
    for (const Access* access : operation.accesses()) {
      plan_.sites[access->site].inputs =
          inputsOf(SmallVector<const Value*>(access->addressInputs.begin(), access->addressInputs.end()));
    }
  }
}

ObjectSet ValueFlow::variablesAmong(ArrayRef<ObjectId> candidates) const {
  ObjectSet variables;
  for (const ObjectId object : candidates) {
    if (object != kNothing && plan_.objects[object].kind != ObjectKind::Constant) variables.set(object);
  }
  return variables;
}

void ValueFlow::spread(const Value* value, const ObjectSet& sources) {
  if (sources.empty()) return;
  SmallVector<const Value*> pending{value};
  while (!pending.empty()) {
    const Value* next = pending.pop_back_val();
    const bool grew = sources_[next] |= sources;
    if (!grew) continue;
    for (const User* user : next->users()) {
      if (!user->getType()->isVoidTy() && !isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(user)) {
        pending.push_back(user);
      }
    }
  }
}

void ValueFlow::noteStore(const MemoryOperation& operation, const Access& target) {
  const ObjectSet sources =
      operation.source ? variablesAmong(operation.source->place.candidates) : sources_.lookup(operation.storedValue());
  if (!sources.empty()) sources_[operation.instruction] |= sources;
  for (const ObjectId object : target.place.candidates) {
    addAll(plan_.objects[object].storedFrom, sources);
    if (operation.isCopy()) addAll(plan_.objects[object].copiedFrom, sources);
  }
}

std::vector<ObjectId> ValueFlow::inputsOf(ArrayRef<const Value*> values) const {
  ObjectSet inputs;
  for (const Value* value : values) inputs |= sources_.lookup(value);
  for (std::vector<ObjectId> pending = listOf(inputs); !pending.empty();) {
    const MemoryObject& object = plan_.objects[pending.back()];
    pending.pop_back();
    for (const ObjectId source : object.storedFrom) {
      if (inputs.test_and_set(source)) pending.push_back(source);
    }
  }
  return listOf(inputs);
}

}  // namespace clscope::compiler
