#pragma once

#include <memory>
#include <string>
#include <vector>

namespace clscope::runtime {

struct HostFrame {
  std::string file;
  unsigned line = 0;
  std::string function;
};

/// Where the host program was when it made a call. Cheap to capture and to copy; empty by default.
class HostStack {
 public:
  /// Call it on the user's thread, before taking any lock: it may wait for Python's.
  static HostStack capture();

  /// The user's frames, innermost first.
  std::vector<HostFrame> frames() const;
};

}  // namespace clscope::runtime
