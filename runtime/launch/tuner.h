#pragma once

#include <deque>
#include <functional>
#include <limits>
#include <memory>

#include "compiler/jit/jit.h"

namespace clscope::runtime {

inline constexpr double kLeastSecondsToCompile = 0.015;

/// Finds the fastest style of code for one specialisation by timing real launches: a challenger and the best so far
/// take turns. It compiles a challenger only once the kernel has run for as long as a compilation takes.
class Tuner {
 public:
  using Code = std::shared_ptr<const compiler::CompiledKernel>;
  using Compile = std::function<Code(compiler::CodeStyle)>;

  /// A style that leaves nothing to the compiler is kept for good.
  explicit Tuner(compiler::CodeStyle first) : first_(first) {}

  bool hasCode() const { return best_.code != nullptr; }
  /// The code for the next launch. While there is none yet, `compile` may give null, and then so does this.
  Code choose(const Compile& compile);
  void record(const compiler::CompiledKernel& code, double seconds, uint64_t items);

 private:
  struct Contender {
    Code code;
    double leastSecondsPerItem = std::numeric_limits<double>::infinity();
    unsigned runs = 0;
  };

  Code compileTimed(const Compile& compile, compiler::CodeStyle style);

  compiler::CodeStyle first_;
  Contender best_;
  Contender challenger_;
  std::deque<compiler::CodeStyle> untried_;
  double secondsUntilChallenge_ = 0;
};

}  // namespace clscope::runtime
