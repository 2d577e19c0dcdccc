#pragma once

#include <vector>

#include "runtime/launch/launch.h"

namespace clscope::runtime {

/// A range of an allocation that a launch may write.
struct WrittenRange {
  std::shared_ptr<Allocation> allocation;
  size_t begin;
  size_t end;
  bool decidesRaces;  ///< Else zeros in its place give the same findings.
};

/// A launch as it was before it ran, so that it can run again without touching the program's memory.
class LaunchCopy {
 public:
  /// There is at most one range for each allocation. The launch must outlive this.
  LaunchCopy(const Launch& launch, std::vector<WrittenRange> ranges);

  /// The same launch, on memory of its own wherever it writes. The last one uses up what was saved.
  Launch make(bool isLast);

 private:
  const Launch& launch_;
  std::vector<WrittenRange> ranges_;
  std::vector<std::shared_ptr<Allocation>> saved_;  ///< By range; null where zeros will do.
};

}  // namespace clscope::runtime
