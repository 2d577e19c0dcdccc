#include "compiler/instrument/object_table.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <stdexcept>

#include "compiler/debug/type_reader.h"
#include "compiler/prepare/abi_values.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

constexpr const char* kVariableMetadata = "clscope.variable";

std::string nameOf(const DIType* type) {
  while (isa_and_nonnull<DIDerivedType>(type) && type->getName().empty()) {
    if (type->getTag() == dwarf::DW_TAG_pointer_type) return "pointer";
    type = cast<DIDerivedType>(type)->getBaseType();
  }
  if (type == nullptr) return "byte";
  StringRef name = type->getName();
  if (name.consume_front("unsigned ")) return "u" + name.str();
  return name.empty() ? "element" : name.str();
}

std::shared_ptr<const DataType> arrayOf(std::shared_ptr<const DataType> element, const DICompositeType& array) {
  const std::vector<uint64_t> lengths = dimensionsOf(array);
  for (const uint64_t length : reverse(lengths)) {
    element = std::make_shared<DataType>(DataType{.name = "row", .size = length * element->size, .element = element});
  }
  return element;
}

/// The instruction that gives a buffer or local argument its address.
Value* addressOfArgument(Function& entry, const Constant* field, ArgumentKind kind) {
  for (Instruction& instruction : entry.getEntryBlock()) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    if (load == nullptr || load->getPointerOperand() != field || load->use_empty()) continue;
    return kind == ArgumentKind::Local ? cast<Value>(load->user_back()) : load;
  }
  return nullptr;
}

/// The checks split the first block, and the variables must stay in it.
void hoistVariables(Function& entry) {
  BasicBlock& first = entry.getEntryBlock();
  const BasicBlock::iterator code = first.getFirstNonPHIOrDbgOrAlloca();
  for (Instruction& instruction : make_early_inc_range(make_range(code, first.end()))) {
    if (isa<AllocaInst>(instruction)) instruction.moveBefore(code);
  }
}

ObjectKind kindOf(const GlobalVariable& variable) {
  switch (static_cast<AddressSpace>(variable.getAddressSpace())) {
    case AddressSpace::Local: return ObjectKind::LocalVariable;
    case AddressSpace::Global: return variable.isConstant() ? ObjectKind::Constant : ObjectKind::ProgramVariable;
    default: return ObjectKind::Constant;
  }
}

}  // namespace

ObjectTable::ObjectTable(Emitter& emitter) : emitter_(emitter) {
  for (const ObjectKind kind : {ObjectKind::Nothing, ObjectKind::Elsewhere, ObjectKind::Trusted}) {
    add(describeVariable(kind, nullptr, 0), nullptr);
  }
}

void ObjectTable::markUnsetVariables() {
  Function& entry = emitter_.entry();
  hoistVariables(entry);
  SmallVector<AllocaInst*> variables;
  DenseMap<const Value*, SmallVector<DbgVariableRecord*, 1>> declarations;
  for (Instruction& instruction : instructions(entry)) {
    if (auto* variable = dyn_cast<AllocaInst>(&instruction)) variables.push_back(variable);
    for (DbgVariableRecord& record : filterDbgVars(instruction.getDbgRecordRange())) {
      if (record.isDbgDeclare()) declarations[record.getAddress()].push_back(&record);
    }
  }
  const DominatorTree dominators(entry);
  for (AllocaInst* variable : variables) markUnset(*variable, declarations.lookup(variable), dominators);
}

void ObjectTable::markUnset(AllocaInst& variable, ArrayRef<DbgVariableRecord*> declarations,
                            const DominatorTree& dominators) {
  const std::optional<TypeSize> size = variable.getAllocationSize(emitter_.dataLayout());
  if (!size || !variable.isStaticAlloca()) throw std::invalid_argument("OpenCL C does not allow __builtin_alloca");
  Type* type = variable.getAllocatedType();
  auto* unset = new GlobalVariable(emitter_.module(), type, true, GlobalValue::ExternalLinkage, nullptr);
  unset->setAlignment(variable.getAlign());
  const DILocalVariable* source = declarations.empty() ? nullptr : declarations.front()->getVariable();
  variables_[unset] = describeVariable(ObjectKind::Unset, source, *size);
  variable.setMetadata(kVariableMetadata, MDNode::get(variable.getContext(), ValueAsMetadata::get(unset)));
  if (any_of(declarations, [](const DbgVariableRecord* record) { return record->getVariable()->isParameter(); })) {
    return;
  }

  const auto resetBefore = [&](Instruction* next, const DebugLoc& location) {
    Builder builder(next);
    builder.SetCurrentDebugLocation(emitter_.kernel().options.debuggable ? DebugLoc() : location);
    if (type->isSingleValueType() && !variable.isArrayAllocation() && !emitter_.kernel().options.debuggable) {
      builder.CreateStore(builder.CreateLoad(type, unset), &variable);
    } else {
      builder.CreateMemCpy(&variable, variable.getAlign(), unset, variable.getAlign(), *size);
    }
  };
  // A goto or a switch may jump past the declaration.
  const auto comesFirst = [&](const DbgVariableRecord* record) {
    const Instruction* next = record->getInstruction();
    return all_of(variable.uses(),
                  [&](const Use& use) { return use.getUser() == next || dominators.dominates(next, use); });
  };
  if (none_of(declarations, comesFirst)) {
    resetBefore(&*emitter_.entry().getEntryBlock().getFirstNonPHIOrDbgOrAlloca(), {});
  }
  for (DbgVariableRecord* record : declarations) resetBefore(record->getMarker()->MarkedInstr, record->getDebugLoc());
}

void ObjectTable::collect() {
  hoistVariables(emitter_.entry());
  collectArguments();
  for (GlobalVariable& variable : emitter_.module().globals()) collectGlobal(variable);
  for (Instruction& instruction : instructions(emitter_.entry())) {
    auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (variable == nullptr) continue;
    const uint64_t size = variable->getAllocationSize(emitter_.dataLayout()).value_or(TypeSize::getZero());
    MemoryObject object = describeVariable(ObjectKind::Private, nullptr, size);
    if (const MDNode* unset = variable->getMetadata(kVariableMetadata)) {
      object = variables_.at(cast<ValueAsMetadata>(unset->getOperand(0))->getValue());
      object.kind = ObjectKind::Private;
      variable->setMetadata(kVariableMetadata, nullptr);
    }
    add(std::move(object), variable);
  }
}

void ObjectTable::collectArguments() {
  const PreparedKernel& kernel = emitter_.kernel();
  const DISubprogram* subprogram = emitter_.entry().getSubprogram();
  for (const auto [index, argument] : enumerate(kernel.info->arguments)) {
    if (argument.kind == ArgumentKind::Value || argument.kind == ArgumentKind::Sampler) continue;
    const auto* pointer =
        dyn_cast_or_null<DIDerivedType>(underlyingType(subprogram->getType()->getTypeArray()[index + 1]));
    // pyopencl's generated kernels take the user's array 'x' as 'x__base'.
    StringRef name = argument.name;
    name.consume_back("__base");
    MemoryObject object{.kind = argument.kind == ArgumentKind::Local ? ObjectKind::LocalArgument : ObjectKind::Buffer,
                        .name = name.str(),
                        .type = describeType(pointer == nullptr ? nullptr : pointer->getBaseType()),
                        .argument = static_cast<unsigned>(index)};
    Constant* field = launchField(emitter_.module(), kernel.layout.argumentOffsets[index]);
    if (argument.kind == ArgumentKind::Image) {
      object.kind = ObjectKind::Image;
      add(std::move(object), field);
    } else {
      add(std::move(object), addressOfArgument(emitter_.entry(), field, argument.kind));
    }
  }
}

void ObjectTable::collectGlobal(GlobalVariable& variable) {
  if (const auto found = variables_.find(&variable); found != variables_.end()) {
    if (!variable.use_empty()) add(found->second, &variable);
    return;
  }
  if (variable.getName().starts_with("__clscope")) {
    ids_[&variable] = kTrusted;
    return;
  }
  SmallVector<DIGlobalVariableExpression*, 1> sources;
  variable.getDebugInfo(sources);
  MemoryObject object = describeVariable(kindOf(variable), sources.empty() ? nullptr : sources[0]->getVariable(),
                                         emitter_.dataLayout().getTypeAllocSize(variable.getValueType()));
  object.symbol = variable.getName();
  add(std::move(object), &variable);
}

void ObjectTable::add(MemoryObject object, Value* start) {
  if (starts_.size() >> kObjectBits != 0) {
    throw std::length_error("the kernel has over 16,384 variables in memory once inlined; run it with --fast");
  }
  if (start != nullptr) ids_[start] = starts_.size();
  starts_.push_back(start);
  emitter_.plan().objects.push_back(std::move(object));
}

std::optional<ObjectId> ObjectTable::objectAt(const Value* pointer) const {
  const auto found = ids_.find(pointer);
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

Instruction* ObjectTable::firstAfterStarts() const {
  BasicBlock& first = emitter_.entry().getEntryBlock();
  const auto last =
      find_if(reverse(first), [&](const Instruction& at) { return isa<AllocaInst>(at) || ids_.contains(&at); });
  return last == first.rend() ? &first.front() : last->getNextNode();
}

Value* ObjectTable::sizeOf(Builder& builder, ObjectId id) const {
  MemoryObject& object = emitter_.plan().objects[id];
  if (object.hasRegion()) return nullptr;
  if (object.kind != ObjectKind::LocalArgument) return builder.getInt64(object.size);
  return emitter_.launchValue(builder, builder.getInt64Ty(), object.readLimitField);
}

MemoryObject ObjectTable::describeVariable(ObjectKind kind, const DIVariable* source, uint64_t size) {
  MemoryObject object{.kind = kind, .size = size};
  if (source == nullptr) {
    object.type = std::make_shared<DataType>(DataType{.name = "row", .size = size, .element = describeType(nullptr)});
    return object;
  }
  object.name = source->getName();
  object.declaredAt = {source->getFilename().str(), source->getLine()};
  object.type = describeType(source->getType());
  return object;
}

std::shared_ptr<const DataType> ObjectTable::describeType(const DIType* type) {
  if (const auto found = types_.find(type); found != types_.end()) return found->second;
  const DIType* plain = underlyingType(type);
  const auto* composite = dyn_cast_or_null<DICompositeType>(plain);
  if (composite != nullptr && composite->getTag() == dwarf::DW_TAG_array_type && !composite->isVector()) {
    auto array = arrayOf(describeType(composite->getBaseType()), *composite);
    return types_[type] = std::move(array);
  }

  DataType result{.name = nameOf(type),
                  .size = plain == nullptr ? 1 : std::max<uint64_t>(plain->getSizeInBits() / 8, 1)};
  for (const DINode* element : composite == nullptr ? DINodeArray() : composite->getElements()) {
    if (const auto* member = dyn_cast<DIDerivedType>(element)) {
      result.members.push_back(
          {member->getName().str(), member->getOffsetInBits() / 8, describeType(member->getBaseType())});
    }
  }
  return types_[type] = std::make_shared<DataType>(std::move(result));
}

}  // namespace clscope::compiler
