#include "runtime/launch/tuner.h"

#include <algorithm>

#include "runtime/launch/stopwatch.h"

namespace clscope::runtime {

Tuner::Code Tuner::choose(const Compile& compile) {
  if (!best_.code) {
    best_.code = compileTimed(compile, first_);
    if (best_.code && first_.lanes == 0)
      untried_.assign(best_.code->alternatives().begin(), best_.code->alternatives().end());
    constexpr double kCostOfOptimising = 3;
    if (!untried_.empty() && untried_.front().optimisesHugeCode) secondsUntilChallenge_ *= kCostOfOptimising;
  } else if (!challenger_.code && !untried_.empty() && secondsUntilChallenge_ <= 0) {
    const compiler::CodeStyle style = untried_.front();
    untried_.pop_front();
    challenger_ = {.code = compileTimed(compile, style)};
    // Earlier launches may have had other data, so the two start level.
    best_ = {.code = best_.code};
  }
  return challenger_.code && challenger_.runs <= best_.runs ? challenger_.code : best_.code;
}

void Tuner::record(const compiler::CompiledKernel& code, double seconds, uint64_t items) {
  constexpr unsigned kRounds = 5;
  constexpr double kClearLead = 1.5;
  constexpr double kLeastGain = 1.02;

  secondsUntilChallenge_ -= seconds;
  if (!challenger_.code) return;
  Contender& ran = &code == challenger_.code.get() ? challenger_ : best_;
  ran.leastSecondsPerItem = std::min(ran.leastSecondsPerItem, seconds / static_cast<double>(items));
  ++ran.runs;

  const unsigned rounds = std::min(best_.runs, challenger_.runs);
  if (rounds < 2) return;
  const double gain = best_.leastSecondsPerItem / challenger_.leastSecondsPerItem;
  if (rounds < kRounds && gain < kClearLead && gain > 1 / kClearLead) return;
  if (gain > kLeastGain) best_ = challenger_;
  challenger_ = {};
}

Tuner::Code Tuner::compileTimed(const Compile& compile, compiler::CodeStyle style) {
  const Stopwatch stopwatch;
  Code code = compile(style);
  // Code from the cache says nothing of what the next compilation will cost.
  secondsUntilChallenge_ = std::max(stopwatch.seconds(), kLeastSecondsToCompile);
  return code;
}

}  // namespace clscope::runtime
