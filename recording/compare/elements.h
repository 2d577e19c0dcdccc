#pragma once

#include <optional>
#include <vector>

#include "recording/compare/difference.h"
#include "recording/compare/subject.h"
#include "recording/pointers.h"

namespace clscope::recording {

/// For the same number of bytes on both sides. The first of the subjects that differs describes it.
std::optional<Difference> compareElements(const std::vector<Subject>& subjects, const PortableBytes& first,
                                          const PortableBytes& second, const Terms& terms);

}  // namespace clscope::recording
