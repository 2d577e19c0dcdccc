#pragma once

#include <string>
#include <vector>

#include "tools/launcher/doctor/checkup.h"

namespace clscope::launcher {

/// Checks that PYOPENCL_TEST, or else PYOPENCL_CTX, names one of the loader's platforms, and devices that it has.
void examinePyopenclsChoice(const std::string& loader, const std::vector<std::string>& platforms, Checkup& checkup);

}  // namespace clscope::launcher
