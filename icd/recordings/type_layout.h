#pragma once

#include "compiler/debug/debug_info.h"
#include "recording/compare/layout.h"

namespace clscope::icd {

/// Plain bytes for a type that holds no numbers, or very many.
recording::Layout layoutOf(const compiler::SourceType& type);

}  // namespace clscope::icd
