#pragma once

#include <memory>
#include <vector>

#include "compiler/debug/debug_info.h"
#include "compiler/debug/statements.h"

namespace clscope::compiler {

struct Expression;

/// A checked kernel that calls the functions of hooks.h, for the interpreter.
class DebugKernel {
 public:
  DebugKernel(std::shared_ptr<const Program> program, const KernelInfo& info, const UsersLine& usersLine);

  const std::shared_ptr<const PreparedKernel>& prepared() const { return prepared_; }
  const DebugInfo& info() const { return info_; }
  uint32_t contextOffset() const { return contextOffset_; }

 private:
  std::shared_ptr<const PreparedKernel> prepared_;
  DebugInfo info_;
  uint32_t contextOffset_;
};

/// What compiled code watches out for. It may also report what turns out to be no hit.
struct Triggers {
  struct Point {
    PlaceId place;
    std::shared_ptr<const Expression> condition;  ///< May be null.

    bool operator==(const Point&) const = default;
  };

  std::vector<Point> points;
  bool reads = false;
  bool localMemory = false;

  bool operator==(const Triggers&) const = default;
};

/// A copy of the kernel to compile, with the same layout and checks. It keeps the hooks for the triggers, for problems
/// and for writes to global memory, and its variables can live in registers.
std::shared_ptr<const PreparedKernel> withTriggers(const DebugKernel& kernel, const Triggers& triggers);

}  // namespace clscope::compiler
