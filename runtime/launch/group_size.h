#pragma once

#include <mutex>
#include <set>

#include "compiler/prepared_kernel.h"
#include "runtime/launch/launch.h"

namespace clscope::runtime {

/// Cuts one kernel's launches into the groups that run fastest, if it cannot tell the difference. Thread-safe.
class GroupCutter {
 public:
  explicit GroupCutter(const compiler::PreparedKernel& kernel);

  NDRange rangeFor(const Launch& launch);

 private:
  const bool isFree_;
  const bool isChecked_;
  std::mutex mutex_;
  std::set<Size3> shapes_;  ///< The first few, each of which needs machine code of its own.
};

}  // namespace clscope::runtime
