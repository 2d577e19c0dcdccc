#pragma once

#include "runtime/checks/proof/evidence.h"

namespace clscope::runtime {

/// The values of a pattern's LaunchField inputs, in their order. An empty one is unknown.
using LaunchFields = std::vector<std::optional<uint64_t>>;

/// Runs a kernel's access pattern for every work-group of a box at once, with all work-items in step. Where a branch
/// cannot be decided it goes both ways, and where a loop's end cannot be seen its variables become unknown. It
/// leaps over a long run of iterations whose variables only count up or down, by running them as one.
class PatternRunner {
 public:
  /// Once `budget` steps are spent, every loop is taken for one whose end cannot be seen.
  PatternRunner(const compiler::AccessPattern& pattern, const LaunchFields& fields, const NDRange& range,
                int64_t budget, bool mayLeap);

  /// With `mayCut`, it stops and gives false as soon as the arithmetic suggests a cut.
  bool run(const GroupBox& box, AffineArithmetic& arithmetic, BoxEvidence& evidence, bool mayCut);
  /// The steps that leaps have saved.
  double stepsLeapt() const { return stepsLeapt_; }
  int64_t budget() const { return budget_; }

 private:
  using Pattern = compiler::AccessPattern;

  struct BlockState {
    bool isPending = false;
    std::vector<Reach> arriving;
    std::vector<Reach> reach;  ///< When it last ran.
    std::vector<LaneValues> phiValues;
    BoxEvidence::Intervals open;
  };

  /// The loop in which a leap is being tried out.
  struct Trial {
    Pattern::BlockIndex header;
    Pattern::BlockIndex end;
    bool wasLeft;
  };

  void setInput(const Pattern::Step& step, const GroupBox& box);
  /// These give whether the end of the innermost loop around them was tested on known values.
  bool runBlocks(Pattern::BlockIndex begin, Pattern::BlockIndex end);
  bool runIteration(Pattern::BlockIndex header, const Pattern::Loop& loop);
  bool runBlock(Pattern::BlockIndex index);
  bool takeEdges(const Pattern::Block& block, std::span<const Reach> reach, const BoxEvidence::Intervals& open);
  void runLoop(Pattern::BlockIndex header, const Pattern::Loop& loop);
  void leap(Pattern::BlockIndex header, const Pattern::Loop& loop, const std::vector<LaneValues>& previous);
  bool repeatsItself(Pattern::BlockIndex header, const Pattern::Loop& loop, const BlockState& start);
  void advance(std::vector<LaneValues>& values, int64_t iterations, bool keepsSteps) const;
  void widen(Pattern::BlockIndex header, const Pattern::Loop& loop);
  void compute(const Pattern::Step& step, std::span<const Reach> reach);
  void arrive(const Pattern::Edge& edge, const BoxEvidence::Intervals& open);
  bool isStopped() const { return mayCut_ && arithmetic_->suggestedCut(); }

  const Pattern& pattern_;
  const NDRange& range_;
  int64_t budget_;
  std::vector<LaneValues> registers_;
  std::vector<BlockState> blocks_;
  std::vector<Reach> remaining_;  ///< The lanes that have taken none of a block's edges yet.
  std::vector<Reach> taking_;     ///< The lanes that take the present edge.

  bool mayLeap_;
  double stepsLeapt_ = 0;
  std::optional<Trial> trial_;

  int64_t lastEvent_ = 0;
  size_t lanes_ = 0;
  bool mayCut_ = false;
  AffineArithmetic* arithmetic_ = nullptr;
  BoxEvidence* evidence_ = nullptr;
};

}  // namespace clscope::runtime
