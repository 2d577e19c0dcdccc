#pragma once

#include <vector>

#include "recording/model.h"

namespace clscope::recorder {

/// The files on the disk that the unit may include. Drivers do not tell, so it takes those behind every #if. For
/// `#include MACRO` it takes those that clscope's compiler reads, and each file that a macro spells out.
std::vector<recording::File> findIncludes(const recording::Unit& unit);

}  // namespace clscope::recorder
