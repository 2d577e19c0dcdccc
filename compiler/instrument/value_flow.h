#pragma once

#include "compiler/instrument/memory_operations.h"

namespace clscope::compiler {

/// Which objects' contents each value is computed from.
class ValueFlow {
 public:
  /// Also fills in the plan's storedFrom and copiedFrom, and the inputs of the accesses' sites.
  ValueFlow(Emitter& emitter, llvm::ArrayRef<MemoryOperation> operations);

  bool dependsOnMemory(const llvm::Value* value) const { return sources_.contains(value); }
  /// The objects that the value is loaded from, those that their contents were loaded from, and so on. A store
  /// counts as the value that it stores.
  std::vector<ObjectId> inputsOf(llvm::ArrayRef<const llvm::Value*> values) const;

 private:
  ObjectSet variablesAmong(llvm::ArrayRef<ObjectId> candidates) const;
  void spread(const llvm::Value* value, const ObjectSet& sources);
  void noteStore(const MemoryOperation& operation, const Access& target);

  CheckPlan& plan_;
  llvm::DenseMap<const llvm::Value*, ObjectSet> sources_;
};

}  // namespace clscope::compiler
