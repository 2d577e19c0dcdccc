#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "runtime/findings/finding.h"

namespace clscope::runtime {

class Worker;

/// What a launch has found before its end, when the counts are not final. It is put out ahead, so that a
/// kill does not lose it.
class EarlyFindings {
 public:
  /// Takes the problems that the worker has met since it had `known`. Call it on the worker's thread.
  void collect(const Worker& worker, size_t known);
  /// Previews those collected since the last call. While the watchdog watches the launch, only it may call this.
  void preview();
  /// Takes back the previews that no final finding has replaced. Call it once the watchdog has let go.
  void withdraw();

 private:
  std::mutex mutex_;
  std::vector<std::function<Finding()>> waiting_;
  std::vector<Finding> previewed_;
};

}  // namespace clscope::runtime
