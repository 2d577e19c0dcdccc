#pragma once

#include <string>

#include "tools/launcher/doctor/checkup.h"

namespace clscope::launcher {

/// Tries each vendor file that this loader reads, and looks for drivers and vendor files that it does not.
void examineVendors(const std::string& loader, Checkup& checkup);

}  // namespace clscope::launcher
