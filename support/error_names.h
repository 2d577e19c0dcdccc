#pragma once

#include <string>

namespace clscope {

/// "CL_INVALID_VALUE" for -30, and "error N" for a code that OpenCL's core does not have.
std::string errorName(int code);

}  // namespace clscope
