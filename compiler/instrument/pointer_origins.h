#pragma once

#include <llvm/ADT/SparseBitVector.h>
#include <llvm/IR/ValueHandle.h>

#include "compiler/instrument/object_table.h"

namespace clscope::compiler {

using ObjectSet = llvm::SparseBitVector<>;

std::vector<ObjectId> listOf(const ObjectSet& objects);

/// Where a pointer points, as values of the kernel.
struct Place {
  std::vector<ObjectId> candidates;
  llvm::WeakTrackingVH object;  ///< An i32.
  llvm::WeakTrackingVH offset;  ///< An i64, from the object's start.

  /// The value that `valueFor` gives for the object pointed to. Where that is null, it is `otherwise`.
  llvm::Value* choose(Builder& builder, llvm::Value* otherwise,
                      llvm::function_ref<llvm::Value*(ObjectId)> valueFor) const;
};

/// Follows pointers back to the objects that they came from.
///
/// A pointer keeps its object through arithmetic, phis and private memory. One that is made from an integer, or loaded
/// from shared memory, belongs to the object at its address.
class PointerOrigins {
 public:
  PointerOrigins(Emitter& emitter, const ObjectTable& objects);

  ObjectSet candidatesOf(const llvm::Value* pointer) const;
  /// Adds the code that computes the place, next to the pointer's definition.
  Place locate(llvm::Value* pointer);
  /// Completes the code for the places given so far.
  void finish();

 private:
  void addTargets(const llvm::Constant& value, ObjectSet& targets) const;
  bool propagate(llvm::Instruction& instruction);
  ObjectSet contentsAt(const llvm::Value* pointer) const;
  bool addContents(const llvm::Value* pointer, const ObjectSet& contents);

  Place derive(llvm::Value* pointer, Builder& builder);
  Place deriveFromAddress(llvm::Value* pointer, Builder& builder, Place place);
  llvm::Value* objectAtAddress(Builder& builder, llvm::Value* address, llvm::ArrayRef<ObjectId> candidates);
  void completePhi(llvm::PHINode& phi);

  /// A private object that holds pointers to several objects has tags: a twin that holds each pointer's object.
  struct TagRange {
    llvm::Value* address;  ///< Of a spare tag if the place is not valid.
    llvm::Value* isValid;
  };
  TagRange tagsAt(Builder& builder, const Place& place, llvm::Value* size);
  llvm::Value* loadTag(Builder& builder, const Place& place);
  void tagTransfer(llvm::Instruction& transfer, llvm::Value* destination);

  Emitter& emitter_;
  const ObjectTable& objects_;
  llvm::DenseMap<const llvm::Value*, ObjectSet> candidates_;
  llvm::DenseMap<ObjectId, ObjectSet>
      contents_;        ///< What the pointers stored in a private or constant object point to.
  ObjectSet anywhere_;  ///< What a pointer without a history may point to.
  llvm::SmallVector<std::pair<llvm::Instruction*, llvm::Value*>> transfers_;  ///< Each with its destination.

  llvm::DenseMap<const llvm::Value*, Place> places_;
  llvm::DenseMap<ObjectId, llvm::AllocaInst*> tags_;
  llvm::AllocaInst* spareTag_ = nullptr;
  llvm::SmallVector<llvm::PHINode*> pendingPhis_;
  llvm::SmallVector<ObjectId> pendingTags_;
};

}  // namespace clscope::compiler
