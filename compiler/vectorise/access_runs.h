#pragma once

#include <llvm/ADT/SmallVector.h>

#include "compiler/vectorise/lane_builder.h"

namespace clscope::compiler {

/// Loads, or stores, of one type that follow each other and lie at constant distances: a struct's members or a short
/// vector's components. Together they often cover whole runs of memory that each alone would only stride through.
struct AccessGroup {
  llvm::SmallVector<llvm::Instruction*, 4> members;
  llvm::SmallVector<int64_t, 4> distances;  ///< In bytes, from the first member's address.
};

/// The group that starts with this load or store.
AccessGroup findAccessGroup(llvm::Instruction& first, const Shape& address);

/// The elements that a group touches through an address with constant offsets, as runs of contiguous memory.
class AccessRuns {
 public:
  AccessRuns(LaneBuilder& builder, const AccessGroup& group);

  /// False when the elements overlap in part, so that there are no runs.
  bool isRegular() const { return !parts_.empty(); }
  bool hasOneLanePerElement() const { return oneLanePerElement_; }
  /// Whether, beyond that, the runs are long enough and the elements wide enough for masked instructions.
  bool suitsMasks() const;
  uint64_t spanInBytes() const { return spanInBytes_; }

  /// `mask` may be null for all lanes. Gives a vector for each member.
  LaneBuilder::Values load(llvm::Value* mask) const;
  /// With `rewriteIdle`, the elements of idle lanes are read and written back.
  void store(const LaneBuilder::Values& values, llvm::Value* mask, bool rewriteIdle) const;

 private:
  struct Run {
    int64_t first;  ///< In elements, from the first member's address in lane 0.
    /// For each element, `member * lanes + lane` within the part, or -1 for a gap.
    llvm::SmallVector<int> users;
  };
  /// The lanes that fill one register.
  struct Part {
    unsigned firstLane;
    llvm::SmallVector<int64_t> elements;  ///< By `member * lanes + lane`.
    llvm::SmallVector<Run> runs;
  };

  Part makePart(unsigned firstLane, const Shape& address);
  llvm::Value* loadRun(const Part& part, const Run& run, llvm::Value* mask) const;
  llvm::Value* pickLanes(const Part& part, llvm::ArrayRef<llvm::Value*> runs, unsigned member) const;
  llvm::Value* maskOf(const Part& part, const Run& run, llvm::Value* mask) const;
  llvm::Value* addressOf(const Run& run) const;
  llvm::Value* tagged(llvm::Instruction* access) const;

  LaneBuilder& builder_;
  const AccessGroup& group_;
  llvm::Type* element_;
  int64_t elementBytes_;
  llvm::Align alignment_;
  unsigned lanesPerPart_;
  llvm::SmallVector<Part> parts_;
  bool oneLanePerElement_ = true;
  uint64_t spanInBytes_ = 0;
};

}  // namespace clscope::compiler
