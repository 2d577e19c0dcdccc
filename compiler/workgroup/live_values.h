#pragma once

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/MapVector.h>

#include <vector>

#include "compiler/vectorise/shape_analysis.h"

namespace clscope::compiler {

/// Decides how each value gets across the barriers at which it is live: computed again, kept once for the group, or
/// kept for each work-item.
class LiveValues {
 public:
  struct Place {
    llvm::Type* type;
    bool isShared;
  };

  /// `resumes` are the blocks that follow the barriers. Without `shapes`, no value is kept once.
  LiveValues(llvm::Function& function, llvm::ArrayRef<llvm::BasicBlock*> resumes, const ShapeAnalysis* shapes);

  /// The values that the code after this barrier needs, and those from which they are computed again.
  llvm::ArrayRef<llvm::Instruction*> liveAt(unsigned barrier) const { return liveAt_[barrier]; }
  /// An index into places(), or nothing for a value that is computed again from its operands.
  std::optional<unsigned> placeOf(const llvm::Instruction* value) const;
  llvm::ArrayRef<Place> places() const { return places_; }

 private:
  void markLiveBefore(llvm::Instruction* value, llvm::SmallVector<const llvm::BasicBlock*> blocks);
  void markSourcesLive(llvm::Instruction* value, const llvm::BitVector& barriers);
  bool isShared(const llvm::Instruction* value) const {
    return shapes_ != nullptr && shapes_->shapeOf(value).isUniform();
  }
  unsigned costToRecompute(llvm::Instruction* value);
  void assignPlaces();

  llvm::ArrayRef<llvm::BasicBlock*> resumes_;
  const ShapeAnalysis* shapes_;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> barrierBefore_;
  llvm::MapVector<llvm::Instruction*, llvm::BitVector> live_;
  llvm::DenseMap<const llvm::Instruction*, unsigned> costs_;
  llvm::DenseMap<const llvm::Instruction*, unsigned> placeOf_;
  std::vector<Place> places_;
  std::vector<std::vector<llvm::Instruction*>> liveAt_;
};

}  // namespace clscope::compiler
