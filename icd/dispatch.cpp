#include "icd/dispatch.h"

#include <initializer_list>

#include "recording/driver/traced_calls.h"
#include "recording/run_plan.h"
#include "support/trace.h"

namespace clscope::icd {

const cl_icd_dispatch& dispatchTable() {
  static const cl_icd_dispatch table = [] {
    cl_icd_dispatch slots{};
    for (const auto add :
         {addPlatformCalls, addDeviceCalls, addContextCalls, addQueueCalls, addEventCalls, addMemoryCalls,
          addBufferCommands, addImageCalls, addImageCommands, addSamplerCalls, addSvmCalls, addProgramCalls,
          addKernelCalls, addKernelArgumentCalls, addLaunchCommands, addAbsentFeatures}) {
      add(slots);
    }
    // Under `clscope record` the layer traces the program's calls, and not those that it adds itself.
    return isTracing() && !recording::RunPlan::exists() ? recording::tracedCalls(slots) : slots;
  }();
  return table;
}

}  // namespace clscope::icd
