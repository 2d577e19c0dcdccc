#pragma once

#include <set>

#include "compiler/kernel_info.h"

namespace clscope::compiler {

/// Something about a source line that makes its vector code slow.
struct Remark {
  enum class Kind { Gather, Scatter, OneLaneAtATime, NotVectorised };

  SourceLocation location;
  Kind kind;

  auto operator<=>(const Remark&) const = default;
};

using Remarks = std::set<Remark>;

}  // namespace clscope::compiler
