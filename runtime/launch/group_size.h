#pragma once

#include "runtime/nd_range.h"

namespace clscope::runtime {

/// The same work-items in groups that fill whole vectors, for a kernel that cannot tell the difference.
NDRange regroupForSpeed(NDRange range);

}  // namespace clscope::runtime
