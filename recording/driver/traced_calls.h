#pragma once

#include <CL/cl_icd.h>

namespace clscope::recording {

/// A table that adds each call to the trace and passes it on to `next`. A library can make one such table.
cl_icd_dispatch tracedCalls(const cl_icd_dispatch& next);

}  // namespace clscope::recording
