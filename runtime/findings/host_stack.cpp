#include "runtime/findings/host_stack.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "runtime/findings/cells.h"
#include "runtime/findings/native_stack.h"
#include "runtime/findings/python_stack.h"
#include "runtime/findings/recorded_host.h"
#include "support/paths.h"

namespace clscope::runtime {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFrames = 32;

/// A user's own folder may have the package's name, so look for one of its files too.
bool isInPackage(const std::string& file, const std::string& package, const char* landmark) {
  const size_t start = file.rfind('/' + package + '/');
  if (start == std::string::npos) return false;
  if (recordedHost != nullptr) return recordedHost->isLibraryFile(file);
  std::error_code error;
  return fs::exists(fs::path(file.substr(0, start + 1)) / package / landmark, error);
}

}  // namespace

bool isLibraryFrame(const HostFrame& frame) {
  return isPyopenclInvoker(frame.file) || isPyopenclFile(frame.file) ||
         isInPackage(frame.file, "pytools", "py_codegen.py") || isInPackage(frame.file, "clscope", "_library.py");
}

HostStack HostStack::capture() {
  HostStack stack;
  if (recordedHost != nullptr) {
    stack.capture_ = recordedHost->stack();
    return stack;
  }
  stack.capture_ = capturePythonStack(kMaxFrames);
  if (!stack.capture_) stack.capture_ = captureNativeStack(kMaxFrames);
  return stack;
}

std::vector<HostFrame> HostStack::capturedFrames() const {
  return capture_ ? capture_->frames() : std::vector<HostFrame>();
}

std::vector<HostFrame> HostStack::allFrames() const {
  std::vector<HostFrame> frames = capturedFrames();
  for (HostFrame& frame : frames) {
    frame.file = cellNameOf(frame.file).value_or(frame.file);
    if (!frame.file.starts_with('<')) frame.file = absolutePath(frame.file);
  }
  return frames;
}

std::vector<HostFrame> HostStack::frames() const {
  std::vector<HostFrame> frames = allFrames();
  std::erase_if(frames, isLibraryFrame);
  return frames;
}

bool HostStack::isFromPyopenclAlgorithm() const {
  constexpr std::array kBindingFiles{"__init__.py", "_monkeypatch.py", "cache.py", "invoker.py", "tools.py"};
  for (const HostFrame& frame : allFrames()) {
    if (!isLibraryFrame(frame)) break;
    const std::string name = fs::path(frame.file).filename();
    if (isPyopenclFile(frame.file) && std::ranges::count(kBindingFiles, name) == 0) return true;
  }
  return false;
}

bool isPyopenclFile(const std::string& file) { return isInPackage(file, "pyopencl", "elementwise.py"); }

bool isInstalledPackage(const std::string& file) {
  return file.find("-packages/") != std::string::npos || file.find("/lib/python") != std::string::npos;
}

}  // namespace clscope::runtime
