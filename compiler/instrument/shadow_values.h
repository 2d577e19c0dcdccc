#pragma once

#include "compiler/instrument/value_flow.h"

namespace clscope::compiler {

/// What travels with a value that may not be wholly written.
struct Shadow {
  llvm::Value* bits = nullptr;    ///< Set for each unwritten bit. Null if there can be none.
  llvm::Value* origin = nullptr;  ///< Where one of those was read; see kOriginSiteShift.

  explicit operator bool() const { return bits != nullptr; }
};

/// Integers in the shape of `type`.
llvm::Type* shadowType(llvm::Type* type);
llvm::Value* anyBitSet(Builder& builder, llvm::Value* bits);
/// All ones of `type` if the condition holds, else all zeros.
llvm::Value* fillWith(Builder& builder, llvm::Value* condition, llvm::Type* type);

/// Computes the shadows of values from those of the loads that they come from.
///
/// Moving, masking and shifting are exact to the bit, and selecting ignores what is not selected. Any other result is
/// unwritten in each lane where an operand is.
class ShadowValues {
 public:
  /// Gives a loadedShadow to the operations that the wanted values depend on.
  ShadowValues(Emitter& emitter, const ValueFlow& flow, llvm::MutableArrayRef<MemoryOperation> operations,
               llvm::ArrayRef<llvm::Value*> wanted);

  Shadow of(const llvm::Value* value) const { return shadows_.lookup(value); }

 private:
  Shadow load(Builder& builder, MemoryOperation& operation);
  Shadow compute(Builder& builder, llvm::Instruction& instruction);
  llvm::Value* exactBits(Builder& builder, llvm::Instruction& instruction);
  llvm::Value* scaledBits(Builder& builder, llvm::Instruction& instruction);
  llvm::Value* movedBits(Builder& builder, llvm::CallInst& call);
  llvm::Value* selectedBits(Builder& builder, llvm::SelectInst& select);
  llvm::Value* bitsOf(const llvm::Value* value) const;
  llvm::Value* originAmong(Builder& builder, llvm::ArrayRef<Shadow> shadows) const;
  void completePhi(const llvm::PHINode& phi);

  llvm::DenseMap<const llvm::Value*, Shadow> shadows_;
};

}  // namespace clscope::compiler
