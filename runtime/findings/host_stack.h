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
  /// The frames inside pyopencl too.
  std::vector<HostFrame> allFrames() const;
  /// The same with their paths as captured, which costs least.
  std::vector<HostFrame> capturedFrames() const;
  /// Whether pyopencl made the call for one of its own arrays or algorithms, rather than to pass on the user's.
  bool isFromPyopenclAlgorithm() const;

  /// What a language's stack walker captured; it turns into frames when a report needs them.
  class Capture {
   public:
    virtual ~Capture() = default;
    virtual std::vector<HostFrame> frames() const = 0;
  };

 private:
  std::shared_ptr<const Capture> capture_;
};

/// Whether it lies in pyopencl or its like, and not in the user's code.
bool isLibraryFrame(const HostFrame& frame);
bool isPyopenclFile(const std::string& file);
/// Whether the file belongs to Python or to a package installed for it.
bool isInstalledPackage(const std::string& file);

}  // namespace clscope::runtime
