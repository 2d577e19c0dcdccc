#include "compiler/instrument/instrument.h"

#include "compiler/instrument/check_plan.h"

namespace clscope::compiler {

void instrument(PreparedKernel& kernel) {
  if (kernel.options.checked) kernel.checks = std::make_shared<CheckPlan>();
}

}  // namespace clscope::compiler
