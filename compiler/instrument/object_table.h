#pragma once

#include <llvm/ADT/DenseMap.h>

#include <optional>

#include "compiler/instrument/emitter.h"

namespace llvm {
class DIType;
class DominatorTree;
class DIVariable;
}  // namespace llvm

namespace clscope::compiler {

/// Finds the kernel's memory objects, enters them in the plan, and knows the pointer at which each starts.
class ObjectTable {
 public:
  explicit ObjectTable(Emitter& emitter);

  /// Makes each private variable start as a copy of an external constant of its own. Unlike `undef`, such a value
  /// survives the variable's promotion to registers, and says which variable it belongs to.
  void markUnsetVariables();

  /// Call it once the variables that can be promoted are gone.
  void collect();

  std::optional<ObjectId> objectAt(const llvm::Value* pointer) const;
  llvm::Value* startOf(ObjectId object) const { return starts_[object]; }
  /// The first instruction that can use the start of every object.
  llvm::Instruction* firstAfterStarts() const;
  /// The object's size, or null if only its region knows it.
  llvm::Value* sizeOf(Builder& builder, ObjectId object) const;

 private:
  void markUnset(llvm::AllocaInst& variable, llvm::ArrayRef<llvm::DbgVariableRecord*> declarations,
                 const llvm::DominatorTree& dominators);
  void collectArguments();
  void collectGlobal(llvm::GlobalVariable& variable);
  void add(MemoryObject object, llvm::Value* start);
  MemoryObject describeVariable(ObjectKind kind, const llvm::DIVariable* source, uint64_t size);
  std::shared_ptr<const DataType> describeType(const llvm::DIType* type);

  Emitter& emitter_;
  /// By the external constant, which the variable's metadata names.
  llvm::DenseMap<const llvm::Value*, MemoryObject> variables_;
  llvm::DenseMap<const llvm::DIType*, std::shared_ptr<const DataType>> types_;
  llvm::DenseMap<const llvm::Value*, ObjectId> ids_;
  std::vector<llvm::Value*> starts_;
};

}  // namespace clscope::compiler
