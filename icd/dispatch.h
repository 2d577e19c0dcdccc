#pragma once

#include <CL/cl_icd.h>

namespace clscope::icd {

/// The table through which the loader reaches every entry point. Each handle starts with its address.
const cl_icd_dispatch& dispatchTable();

// Each family of entry points fills its own slots.
void addPlatformCalls(cl_icd_dispatch& table);
void addDeviceCalls(cl_icd_dispatch& table);
void addContextCalls(cl_icd_dispatch& table);
void addQueueCalls(cl_icd_dispatch& table);
void addEventCalls(cl_icd_dispatch& table);
void addMemoryCalls(cl_icd_dispatch& table);
void addBufferCommands(cl_icd_dispatch& table);
void addImageCalls(cl_icd_dispatch& table);
void addImageCommands(cl_icd_dispatch& table);
void addSamplerCalls(cl_icd_dispatch& table);
void addSvmCalls(cl_icd_dispatch& table);
void addProgramCalls(cl_icd_dispatch& table);
void addKernelCalls(cl_icd_dispatch& table);
void addKernelArgumentCalls(cl_icd_dispatch& table);
void addLaunchCommands(cl_icd_dispatch& table);
void addAbsentFeatures(cl_icd_dispatch& table);

}  // namespace clscope::icd
