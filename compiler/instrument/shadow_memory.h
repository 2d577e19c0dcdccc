#pragma once

#include <map>

#include "compiler/instrument/memory_operations.h"

namespace clscope::compiler {

/// Emits the code that records which bits of each object are written. A set bit in its shadow stands for a written one.
class ShadowMemory {
 public:
  ShadowMemory(Emitter& emitter, const ObjectTable& objects)
      : emitter_(emitter), plan_(emitter.plan()), objects_(objects) {}

  /// Whether the launch keeps a shadow of the object at this place.
  llvm::Value* isKept(Builder& builder, const Place& place);
  llvm::Value* addressOf(Builder& builder, const Place& place);

  /// Gives the bits that are not written.
  llvm::Value* load(Builder& builder, const Access& access, llvm::Type* type);
  void store(Builder& builder, const MemoryOperation& operation);
  /// Without a source, or where that has no shadow, the target becomes written.
  void copy(Builder& builder, const std::optional<Access>& source, const Access& target);

  /// Call it last. Private objects that no declaration makes unwritten, such as parameters, start as written.
  void startWrittenExcept(const ObjectSet& declared);

 private:
  llvm::AllocaInst* privateShadow(ObjectId id);
  void markStore(llvm::Instruction& write, const Access& access) const;
  llvm::Align alignmentOf(const Access& access) const;

  Emitter& emitter_;
  CheckPlan& plan_;
  const ObjectTable& objects_;
  std::map<ObjectId, llvm::AllocaInst*> privateShadows_;
};

}  // namespace clscope::compiler
