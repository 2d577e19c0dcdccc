// The ways to run all groups of an execution.
#pragma once

#include <xmmintrin.h>

#include "runtime/launch/kernel_tiers.h"

namespace clscope::runtime {

/// Rounds to nearest and keeps subnormals, whatever some library has set on the program's thread.
class DefaultFloatMode {
 public:
  DefaultFloatMode() { _mm_setcsr(_MM_MASK_MASK); }
  ~DefaultFloatMode() { _mm_setcsr(previous_); }

 private:
  unsigned previous_ = _mm_getcsr();
};

void runInterpreted(Execution& execution, KernelTiers& tiers);

/// Interprets the launch, or takes back what it did once the launch looks like outlasting `allowance`, in seconds.
bool tryInterpreter(Execution& execution, KernelTiers& tiers, double allowance);

/// Only a typical run's time counts in the choice of code.
void runCompiled(Execution& execution, KernelTiers& tiers, const KernelTiers::Choice& choice, bool isTypical);

}  // namespace clscope::runtime
