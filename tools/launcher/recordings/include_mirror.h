#pragma once

#include <string>

#include "recording/model.h"

namespace clscope::launcher {

/// Another vendor's compiler reads includes from the disk. This writes the unit's under `root`, each at its whole
/// recorded path, and gives the unit with its options and absolute includes pointing there.
recording::Unit mirrorIncludes(recording::Unit unit, const std::string& root);

}  // namespace clscope::launcher
