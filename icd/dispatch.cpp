#include "icd/dispatch.h"

#include <initializer_list>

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
    return slots;
  }();
  return table;
}

}  // namespace clscope::icd
