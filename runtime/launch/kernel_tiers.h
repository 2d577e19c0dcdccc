#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "compiler/jit/jit.h"
#include "runtime/launch/execution.h"
#include "runtime/launch/group_size.h"
#include "runtime/launch/proof_experience.h"
#include "runtime/launch/race_experience.h"
#include "runtime/launch/tuner.h"

namespace clscope::interpreter {
struct Code;
}

namespace clscope::runtime {

/// One prepared kernel as bytecode, and as machine code for each kind of launch seen lately. Thread-safe.
class KernelTiers {
 public:
  /// The machine code for one specialisation.
  struct Variant {
    compiler::Specialisation specialisation;
    bool inOrder;
    Tuner tuner;
    bool wasLookedUp = false;   ///< In the cache of machine code.
    double secondsPerItem = 0;  ///< The most of late, on one thread; 0 before the first launch.
  };

  struct Choice {
    std::shared_ptr<Variant> variant;
    std::shared_ptr<const compiler::CompiledKernel> code;  ///< Null if the launch should try the interpreter.
    double secondsPerItem = 0;
    double secondsToInterpret = 0;
  };

  explicit KernelTiers(std::shared_ptr<const compiler::PreparedKernel> kernel);

  const std::shared_ptr<const compiler::PreparedKernel>& kernel() const { return kernel_; }
  std::shared_ptr<const interpreter::Code> bytecode();
  GroupCutter& groupCutter() { return groupCutter_; }
  ProofExperience& proofExperience() { return proofExperience_; }
  RaceExperience& raceExperience() { return raceExperience_; }

  /// Compiles, unless `mayInterpret` and the launch looks short enough to end before a compilation would.
  Choice choose(const Execution& execution, bool mayInterpret);
  void recordInterpreted(double seconds);
  void recordCompiled(const Choice& choice, const Execution& execution, double seconds, unsigned threads);

 private:
  const std::shared_ptr<Variant>& variantFor(const Execution& execution);

  std::shared_ptr<const compiler::PreparedKernel> kernel_;
  GroupCutter groupCutter_;
  ProofExperience proofExperience_;
  RaceExperience raceExperience_;
  std::mutex mutex_;
  std::shared_ptr<const interpreter::Code> bytecode_;
  compiler::Specialiser specialiser_;
  std::list<std::shared_ptr<Variant>> variants_;  ///< Most recently used first.
  double interpretedSeconds_ = 0;                 ///< Since the last compilation.
};

}  // namespace clscope::runtime
