#pragma once

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/IRBuilder.h>

#include "compiler/vectorise/shape_analysis.h"
#include "compiler/vectorise/vectorise.h"

namespace clscope::compiler {

/// What stands for a scalar value in vector code. Its shape says which members are set.
struct Lanes {
  llvm::Value* base = nullptr;    ///< If affine.
  llvm::Value* guard = nullptr;   ///< If affine; the constant true when the shape is not guarded.
  llvm::Value* vector = nullptr;  ///< If varying, or a guarded phi. Other vectors are built where they are needed.
};

/// Builds the vector function. It knows what each scalar value has become, and which lanes are active.
class LaneBuilder : public llvm::IRBuilder<llvm::InstSimplifyFolder> {
 public:
  LaneBuilder(llvm::Function& function, const ShapeAnalysis& shapes, unsigned lanes, Remarks& remarks);

  unsigned laneCount() const { return laneCount_; }
  const Shape& shapeOf(const llvm::Value* scalar) const { return shapes_.shapeOf(scalar); }
  void remark(const llvm::Instruction& scalar, Remark::Kind kind) { addRemark(remarks_, scalar, kind); }
  static void addRemark(Remarks& remarks, const llvm::Instruction& scalar, Remark::Kind kind);

  void define(const llvm::Value* scalar, Lanes lanes);
  llvm::Value* baseOf(llvm::Value* scalar) const;
  llvm::Value* guardOf(llvm::Value* scalar);
  llvm::Value* vectorOf(llvm::Value* scalar);

  /// The active lanes. Code with a side effect or a uniform address runs only when there is at least one.
  llvm::Value* mask() const { return mask_; }
  bool allLanesActive() const { return isAllTrue(mask_); }
  static bool isAllTrue(const llvm::Value* value);
  static bool isAllFalse(const llvm::Value* value);

  /// Emits code that the code after it does not always pass through, and so can share no vectors with.
  void inScope(llvm::Value* mask, llvm::function_ref<void()> emit);
  /// Emits both arms unless the condition is constant, and merges the values that they return.
  using Values = llvm::SmallVector<llvm::Value*, 4>;
  Values branchOn(llvm::Value* likely, llvm::function_ref<Values()> then, llvm::function_ref<Values()> otherwise);

  /// A constant if all its bits are known, else whatever LLVM can simplify it to.
  llvm::Value* simplified(llvm::Value* value) const;

  llvm::Type* widen(llvm::Type* scalar) const;
  llvm::Value* splat(llvm::Value* scalar);
  llvm::Value* any(llvm::Value* mask);
  llvm::Value* all(llvm::Value* mask);
  /// A mask as an integer with a bit for each lane.
  llvm::Value* bitsOf(llvm::Value* mask);
  llvm::Value* slice(llvm::Value* vector, unsigned first, unsigned count);

  llvm::BasicBlock* newBlock();
  /// Room on the stack, which is a register again once the function is optimised.
  llvm::AllocaInst* newVariable(llvm::Type* type);

 private:
  llvm::Value* buildVector(llvm::Value* scalar);
  llvm::Value* foldToRegister(llvm::Value* mask, llvm::Instruction::BinaryOps operation);

  llvm::Function& function_;
  const ShapeAnalysis& shapes_;
  unsigned laneCount_;
  Remarks& remarks_;
  llvm::Value* mask_;
  llvm::DenseMap<const llvm::Value*, Lanes> values_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> builtVectors_;
  std::vector<const llvm::Value*> builtOrder_;
};

}  // namespace clscope::compiler
