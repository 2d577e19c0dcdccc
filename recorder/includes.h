#pragma once

#include <vector>

#include "recording/model.h"

namespace clscope::recorder {

/// The files on the disk that the unit may include. Drivers do not tell, and the layer has no preprocessor, so it takes
/// those behind every #if, and for `#include MACRO` each file that a macro names.
std::vector<recording::File> findIncludes(const recording::Unit& unit);

}  // namespace clscope::recorder
